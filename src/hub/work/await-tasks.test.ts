import { expect, inject, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startHubs } from "../../../test/support/hubs.js"
import { refusal, startTeam } from "../../../test/support/team.js"

const states = ({ tasks }) => tasks.map(({ id, state }) => `${id} ${state}`)

async function withTasks(dialect) {
  const team = await startTeam(dialect)
  for (const owner of ["tess", "ira"]) await team.ralph.call("addTask", { title: `For ${owner}`, owner })
  return team
}

onEachDatabase((dialect) => {
  test("a wait lasts until the last task is done, and gives the tasks in the order asked for", async () => {
    const { human, tess, ira, begin } = await withTasks(dialect)
    const wait = await begin(human.call("awaitTasks", { ids: ["t2", "t1", "2"], wait: true }))
    await tess.call("finishTask", { id: "t1", result: "Green." })
    await ira.call("blockTask", { id: "t2", why: "No key." })
    expect(await wait.isBlocked()).toBe(true)
    await ira.call("unblockTask", { id: "t2" })
    await ira.call("finishTask", { id: "t2", result: "Deployed." })
    expect((await wait.result).tasks).toMatchObject([{ result: "Deployed." }, { result: "Green." }])
  })

  test.for([
    ["failed", (ira) => ira.call("finishTask", { id: "t2", result: "No.", failed: true })],
    ["cancelled", (ira) => ira.call("cancelTask", { id: "t2" })],
  ])("it ends as soon as one task is %s", async ([state, end]) => {
    const { human, ira, begin } = await withTasks(dialect)
    const wait = await begin(human.call("awaitTasks", { ids: "t1,t2", wait: true }))
    await end(ira)
    expect(states(await wait.result)).toEqual(["t1 open", `t2 ${state}`])
  })

  test("at its time limit it gives the tasks as they are, and an unknown id is refused at once", async () => {
    const { human, clock, begin } = await withTasks(dialect)
    const wait = await begin(human.call("awaitTasks", { ids: "t1", wait: "1m" }))
    await clock.advance("1m")
    expect(states(await wait.result)).toEqual(["t1 open"])
    expect((await refusal(human.call("awaitTasks", { ids: "t1,t9", wait: true }))).message).toBe("there is no task t9.")
    expect((await refusal(human.call("awaitTasks", { ids: [], wait: true }))).message).toContain("at least one")
  })
})

test("a guest may wait only for tasks that it can see", async () => {
  const { ralph, withToken, tokenFor, begin } = await withTasks("sqlite")
  const guest = withToken(await tokenFor("tess"))
  expect((await refusal(guest.call("awaitTasks", { ids: "t1,t2", wait: true }))).message).toBe("there is no task t2.")
  const wait = await begin(guest.call("awaitTasks", { ids: "t1", wait: true }))
  await ralph.call("cancelTask", { id: "t1" })
  expect(states(await wait.result)).toEqual(["t1 cancelled"])
})

test.skipIf(!inject("postgres")).for(["0s", "1s"])(
  "a task that ends at another hub after %s ends the wait",
  async (time) => {
    const { home, away, at, clock } = await startHubs()
    await home.as("ralph").call("addTask", { title: "Test it", owner: "tess" })
    const wait = at(away, "ralph").call("awaitTasks", { ids: "t1", wait: true })
    // The hub serves writes in order, so the wait has begun when this returns.
    await at(away, "ira").call("report", { activity: "Deploying" })
    await clock.advance(time)
    await home.as("tess").call("finishTask", { id: "t1", result: "Green." })
    await clock.advance("1s")
    expect(states(await wait)).toEqual(["t1 done"])
  },
)
