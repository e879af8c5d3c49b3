import { expect, test } from "vitest"
import { startStallTeam } from "../../../test/support/stalls.js"

/** Ada has a task in hand, and is blocked in `task wait` for the other. */
async function adaWaitsFor(id: string) {
  const team = await startStallTeam("sqlite")
  const [ada, bob] = [await team.atWork("ada"), await team.atWork("bob")]
  const waitFor = (window, ids) => team.begin(window.as.call("awaitTasks", { ids, wait: true }).catch(() => null))
  await waitFor(ada, id)
  return { team, ada, bob, waitFor }
}

test("an agent that waits for a task is not silent, however long the task's owner works", async () => {
  const { team, bob } = await adaWaitsFor("t2")
  for (let round = 0; round < 5; round++) {
    await team.advance("5m")
    await bob.hook("tool")
  }
  expect(await team.stallOf("ada")).toBeNull()
  await bob.as.call("finishTask", { id: "t2", result: "Done." })
  await team.advance("9m")
  expect(await team.stallOf("ada")).toBeNull()
  await team.advance("2m")
  expect(await team.stallOf("ada")).toMatchObject({ cause: "silent" })
})

test("agents that wait for each other's tasks are in a deadlock", async () => {
  const { team, bob, waitFor } = await adaWaitsFor("t2")
  await waitFor(bob, "t1")
  await team.advance("10s")
  expect(await team.stallOf("ada")).toMatchObject({
    cause: "deadlock",
    detail: "is in a deadlock: ada waits for bob to finish t2, and bob waits for ada to finish t1",
  })
})

test("waiting for its own task excuses nobody", async () => {
  const { team } = await adaWaitsFor("t1")
  await team.advance("11m")
  expect(await team.stallOf("ada")).toMatchObject({ cause: "silent" })
})

test("a program that waits for a task stays online", async () => {
  const { team, waitFor } = await adaWaitsFor("t2")
  await waitFor({ as: team.as("cy") }, "t2")
  await team.advance("2h")
  expect((await team.member("cy")).state).toBe("working")
})
