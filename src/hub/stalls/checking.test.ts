import { expect, test } from "vitest"
import { withCheck } from "../../../test/support/checks.js"
import { startStallTeam } from "../../../test/support/stalls.js"
import { claim, finish } from "../../../test/support/work.js"

test("a team that waits for a check is not stalled, and an owner that leaves its failure is", async () => {
  const team = await startStallTeam("sqlite")
  const { check, worker, checked } = await withCheck(team)
  const ada = worker("ada")
  const window = await team.open("ada", { cwd: ada.path })
  await team.lead.as.call("addTask", { title: "Orders", owner: "ada" })
  await window.wake()
  await claim(ada, "t1")
  await ada.call("addTask", { title: "Refunds", owner: "ada" })
  await ada.call("blockTask", { id: "t2", why: "It needs the orders." })
  await team.lead.wake()
  await team.lead.stop()
  ada.commit("bug")
  check.hold()
  await finish(ada, "t1")
  await window.stop()

  await team.advance("2h")
  expect([await team.stallOf("ada"), await team.mailFor("lena"), await team.mailFor("ada")]).toEqual([null, [], []])
  check.release()
  await checked()
  expect(await window.wake()).toMatch("is active again")
  await window.stop()
  await team.advance("1m")
  expect(await team.stallOf("ada")).toMatchObject({ cause: "stopped" })
})

test("agents that wait for each other's tasks are in no deadlock while one of those is being checked", async () => {
  const team = await startStallTeam("sqlite")
  const { check, worker } = await withCheck(team)
  const [ada, bob] = [worker("ada"), team.as("bob")]
  await ada.call("addTask", { title: "Orders", owner: "ada" })
  await bob.call("addTask", { title: "Refunds", owner: "bob", after: ["t1"] })
  check.hold()
  await finish(ada, "t1")
  await team.begin(ada.call("awaitTasks", { ids: ["t2"], wait: "1h" }))
  await team.begin(bob.call("awaitTasks", { ids: ["t1"], wait: "1h" }))
  await team.advance("30m")
  expect([await team.stallOf("ada"), await team.stallOf("bob")]).toEqual([null, null])
})
