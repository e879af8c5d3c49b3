import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { modes, refusal, startTeam, texts } from "../../../test/support/team.js"

const TWO_HUMANS = "members: { ralph: {}, tess: {}, pat: { human: true } }"
const OPTIONS = { options: ["Ship", "Wait"], deadline: "5m" }

onEachDatabase((dialect) => {
  test.for(["approval", "rejection", "response"])("one human's %s settles what went to another", async (kind) => {
    const { ralph, human, pending } = await startTeam(dialect, TWO_HUMANS)
    for (const to of ["pat", "pat,human"]) {
      const { id } = await ralph.send(to, "Ship?", { kind: "proposal" })
      const reply = await human.reply(id, "That is my word", { kind })
      expect([await pending(), (await ralph.call("answer", { id })).id]).toEqual([[], reply.id])
      await human.withdraw(reply.id)
      expect(await pending()).toMatchObject([{ id }])
      await ralph.withdraw(id)
    }
  })

  test("what a human rejects leaves the list, and stays open only for the agents that were asked", async () => {
    const { ralph, tess, human, pending } = await startTeam(dialect, TWO_HUMANS)
    const { id } = await ralph.request("pat,tess", "Who can?")
    const reply = await human.reply(id, "Not we", { kind: "rejection" })
    expect([await pending(), reply.notes]).toEqual([[], [`${id} stays open for tess.`]])
    await human.withdraw(reply.id)
    expect(await pending()).toMatchObject([{ id }])

    await human.reply(id, "Really not", { kind: "rejection" })
    await tess.reply(id, "Nor I", { kind: "rejection" })
    expect(await ralph.requestState(id)).toBe("answered")
  })
})

test("a human answers neither its own request to another, nor an open one between agents", async () => {
  const { ralph, human } = await startTeam("sqlite", TWO_HUMANS)
  for (const { id } of [await human.request("pat", "Lunch?"), await ralph.request("tess", "Ready?")]) {
    await human.reply(id, "Well?")
    expect(await human.requestState(id)).toBe("open")
  }
})

test.for([
  ["human", { choice: "Wait" }],
  ["pat", { text: "Wait" }],
  ["tess", { choice: "Wait" }],
  ["tess", { text: "Wait", kind: "rejection" }],
] as const)(
  "after a request to %s has timed out, a human's %j answers it and clears the list",
  async ([to, answer]) => {
    const { ralph, human, clock, pending } = await startTeam("sqlite", TWO_HUMANS)
    const { id } = await ralph.send(to, "Release?", OPTIONS)
    await clock.advance("5m")
    expect(await pending()).toMatchObject([{ kind: "escalation", repliesGoTo: ["ralph"] }])
    expect(modes(await human.call("send", { replyTo: id, ...answer }))).toEqual({ ralph: "wake" })
    expect(await ralph.call("answer", { id })).toMatchObject({ from: "human", choice: "Wait" })
    expect(await pending()).toEqual([])
  },
)

test("a reply to a request that has ended is delivered or refused, and its sender is told what happened", async () => {
  const { ralph, human, as } = await startTeam("sqlite", TWO_HUMANS)
  const ask = async () => (await ralph.send("human,pat", "Release?", OPTIONS)).id
  const choose = (id: string, note: string) => human.reply(id, note, { choice: "Wait" })
  const [withdrawn, answered, erased] = [await ask(), await ask(), await ask()]
  await ralph.withdraw(withdrawn)
  await as("pat").reply(answered, "Ship")
  await human.call("erase", { id: erased })

  expect((await choose(withdrawn, "First")).notes).toContain(`${withdrawn} was withdrawn.`)
  expect((await choose(answered, "Second")).notes).toContain(`${answered} had been answered already, by pat.`)
  expect((await refusal(choose(erased, "Third"))).message).toContain("was erased")
  expect(texts(await ralph.read())).toEqual(["Ship", "Wait\n\nFirst", "Wait\n\nSecond"])
})

test("a blocker stays on the list, as the same item, for as long as its task is blocked", async () => {
  const { ralph, human, pending } = await startTeam("sqlite", TWO_HUMANS)
  const { id } = await human.call("addTask", { title: "Deploy", owner: "ralph" })
  await ralph.call("blockTask", { id, why: "No key", affects: ["human"] })
  const items = await pending()
  expect(items).toMatchObject([{ kind: "blocker_alert" }])
  for (const text of ["Which key?", "I am looking for it"]) {
    expect(modes(await human.reply(items[0].id, text))).toEqual({ ralph: "wake" })
    expect(await pending()).toEqual(items)
  }
  await ralph.withdraw(items[0].id)
  expect(await pending()).toMatchObject([{ kind: "blocked_task", id }])
  await human.call("unblockTask", { id })
  expect(await pending()).toEqual([])
})
