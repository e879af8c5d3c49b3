import { expect, test } from "vitest"
import { startTeam } from "../../../test/support/team.js"
import { callerFrom, openWindow } from "../../../test/support/windows.js"

const MEMBERS = `members:
  ralph: { role: lead }
  tess: {}
  ira: {}
  lint: { run: { command: cat } }
  chat: { run: { model: any, url: "http://127.0.0.1:9/v1" } }
  far: { run: { a2a: "http://127.0.0.1:9" } }
`

test("an assignment ends with how to claim and finish it, by the means that its owner has", async () => {
  const team = await startTeam("sqlite", MEMBERS)
  await openWindow(team, { name: "tess" })
  const lineFor = async (owner, more = {}) => {
    const { id } = await team.ralph.call("addTask", { title: "Work", owner, ...more })
    const [{ text }] = (await team.human.call("history", { member: owner, limit: 1 })).messages
    return text.split("\n")[1]?.replaceAll(id, "ID")
  }
  const byTool = "Start with the task tool: action claim, id ID. Finish with action done and your result as text."
  const byCommand = "Start with earshot task claim ID, and finish with earshot task done ID --result TEXT."
  expect([await lineFor("tess"), await lineFor("chat")]).toEqual([byTool, byTool])
  expect([await lineFor("human"), await lineFor("lint")]).toEqual([byCommand, byCommand])
  expect(await lineFor("ira")).toBe("Start with task claim ID, and finish with task done ID and your result.")
  expect(await lineFor("far")).toBeUndefined()

  await team.tess.call("finishTask", { id: "t1", result: "Done." })
  for (const owner of ["chat", "human", "ira"])
    expect(await lineFor(owner, { reviews: "t1" })).toContain("verdict approved or needs_iteration")
})

test("an assignment doesn't say where its sender works, as other mail does", async () => {
  const team = await startTeam("sqlite", MEMBERS)
  const place = { worktree: team.root, branch: "main" }
  const ralph = callerFrom(team, { place }, "ralph")
  await ralph.call("addTask", { title: "Work", owner: "ira" })
  await ralph.call("send", { to: "ira", text: "See my branch." })
  expect((await team.ira.read()).map((message) => message.place)).toEqual([undefined, place])
})
