import { expect, test } from "vitest"
import { startTeam } from "../../../test/support/team.js"

const QUESTION = "Which indexes would make these SQL queries faster?"

async function start() {
  const team = await startTeam(
    "sqlite",
    `members:
  ren: { profile: SQL }
  noa: { profile: copywriting, buffer: kim }
  sam: { profile: security }
  kim: { profile: design }`,
  )
  const post = (text = QUESTION) => team.human.send("general", text)
  return Object.assign(team, {
    post,
    override: async (to, text) => team.human.call("overrideRoute", { id: (await post(text)).id, to }),
    responders: async (text) => (await post(text)).routing.responders.toSorted().join(),
  })
}

test.for(["noa", "noa,sam", "noa,ren", "kim,noa,sam", "kim,noa,ren,sam"])(
  "an override to %s is followed for the same question, also after a restart",
  async (to) => {
    const { override, responders, restart } = await start()
    await override(to)
    expect(await responders()).toBe(to)
    await restart()
    expect(await responders(QUESTION.replace("these", "those"))).toBe(to)
    expect(await responders("which indexes make the SQL query faster")).toBe(to)
  },
)

test.for([
  ["noa,sam", "ren"],
  ["noa,sam", "sam"],
  ["noa,sam", "kim,ren"],
  ["noa", "noa,sam"],
  ["kim,noa,sam", "noa,sam"],
])("an override to %s is replaced by a later one to %s", async ([first, second]) => {
  const { override, responders } = await start()
  await override(first)
  await override(second)
  expect(await responders()).toBe(second)
})

test("an override to two still holds after one has answered, but not for another question or a named agent", async () => {
  const { override, responders, as } = await start()
  await as("noa").reply((await override("noa,sam")).id, "The one on orders.")
  expect(await responders()).toBe("noa,sam")
  expect(await responders("Is the security of the login page sound?")).toBe("sam")
  expect(await responders(`@ren ${QUESTION}`)).toBe("ren")
})

test("of the agents in an override, one that rests gives way to its buffer, and one that defers or retires is left out", async () => {
  const { override, responders, post, human, as } = await start()
  await override("noa,ren,sam")
  await as("kim").call("me", {})
  await human.call("rest", { name: "noa" })
  expect(await responders()).toBe("kim,ren,sam")
  await human.call("retire", { name: "ren" })
  await as("sam").call("deferRoute", { id: (await post()).id })
  expect(await responders()).toBe("kim")
})
