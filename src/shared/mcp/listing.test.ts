import { expect, test } from "vitest"
import { startTeam } from "../../../test/support/team.js"
import { listingOf, toolsFor } from "./listing.js"
import { ALL_TOOLS } from "./tools.js"

const MEMBERS = `members:
  lena: { role: Lead }
  ada: { role: worker }
  rita: { role: reviewer }
  sam: {}
  odd: { role: constructor }
  chat: { run: { model: any, url: "http://127.0.0.1:9/v1" } }
`

async function withLists(more = "") {
  const team = await startTeam("sqlite", MEMBERS + more)
  const listFor = async (...names) =>
    toolsFor(await Promise.all(names.map((name) => team.as(name).call("instructions", {}))))
  const namesFor = async (...names) => (await listFor(...names)).map(({ name }) => name).join(" ")
  const argumentsOf = async (member, tool) => (await listFor(member)).find(({ name }) => name === tool).properties
  return Object.assign(team, { namesFor, argumentsOf })
}

test("each role is shown the tools that it has a use for", async () => {
  const { namesFor } = await withLists()
  expect(await namesFor("rita")).toBe("msg_send msg_inbox msg_read msg_history task route team")
  expect(await namesFor("ada")).toBe("msg_send msg_inbox msg_read msg_history task reserve route team")
  const all = "msg_send msg_inbox msg_read msg_pull msg_history task reserve route team say"
  expect([await namesFor("sam"), await namesFor("odd"), await namesFor()]).toEqual([all, all, all])
  expect(await namesFor("chat")).toBe(all.replace(" reserve", ""))
  expect(await namesFor("lena")).toMatch(/ task route team say worktree_create /)
  expect(await namesFor("ada", "lena")).toMatch(/ task reserve route team say worktree_create /)
})

test.for(["lena", "ada", "rita", "sam"])("%s is shown all that the hub's own words may ask for", async (name) => {
  const { argumentsOf } = await withLists()
  const [send, history, task, route] = await Promise.all(
    ["msg_send", "msg_history", "task", "route"].map((tool) => argumentsOf(name, tool)),
  )
  expect(send.kind.enum).toEqual(expect.arrayContaining(["request", "escalation", "rejection"]))
  expect(Object.keys(history)).toEqual(expect.arrayContaining(["id", "offset", "recipients", "cursor"]))
  expect(Object.keys(task)).toEqual(expect.arrayContaining(["verdict", "after", "reviews", "clear", "offset"]))
  expect(task.action.enum).toEqual(expect.arrayContaining(["add", "edit", "cancel", "unblock"]))
  expect(route.action.enum).toContain("defer")
})

test("a worker gets the tools for rooms and reports once its team uses them", async () => {
  const { as, argumentsOf, namesFor, editSettings } = await withLists()
  expect((await argumentsOf("ada", "route")).action.enum).toEqual(["defer", "claim"])
  await as("ada").call("createRoom", { name: "db" })
  expect((await argumentsOf("ada", "route")).action.enum).toContain("leave")
  editSettings(`${MEMBERS}rules: [{ when: { tag: nightly }, then: { mode: passive } }]`)
  expect(await namesFor("ada")).toContain("msg_pull")
})

test("what a team's own instructions name is listed", async () => {
  const { argumentsOf, namesFor } = await withLists(
    "roles: { reviewer: Send an ingest with your report. Then use say. }",
  )
  const send = await argumentsOf("rita", "msg_send")
  expect([send.report.type, send.kind.enum.at(-1)]).toEqual(["string", "ingest"])
  expect(await namesFor("rita")).toMatch(/ say$/)
})

test.for(["Back your data with evidence, and say so.", JSON.stringify(ALL_TOOLS)])(
  "a worker's list is within 4,000 bytes whatever its instructions name: %#",
  (instructions) => {
    const tools = toolsFor([{ role: "worker", instructions, uses: ["rooms", "reports", "reservations"] }])
    expect(Buffer.byteLength(JSON.stringify({ tools: tools.map(listingOf) }))).toBeLessThanOrEqual(4000)
    expect(tools.at(-1).name).toBe("say")
    expect(tools.find(({ name }) => name === "task").properties).toHaveProperty("evidence")
  },
)
