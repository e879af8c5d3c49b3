import { describe, expect, test } from "vitest"
import { refusal, startTeam, THREE_AGENTS } from "../../../test/support/team.js"
import { dropEmptyArguments } from "./arguments.js"
import { ALL_TOOLS, runTool, withReportSnapshots } from "./tools.js"

async function withTools(settings = THREE_AGENTS) {
  const team = await startTeam("sqlite", settings)
  const call = async (tool, args = {}) =>
    (await runTool(tool, args, withReportSnapshots(team.ralph), new AbortController().signal)).text

  /** Every part of a result, got by doing as each part says. */
  async function parts(tool, args = {}, limit = 6000) {
    // A strict client sends only what a tool's schema lists.
    const { properties } = ALL_TOOLS.find(({ name }) => name === tool)
    expect(Object.keys(properties), tool).toEqual(expect.arrayContaining(Object.keys(args)))
    const part = await call(tool, args)
    expect(part.length).toBeLessThanOrEqual(limit)
    const [line, next, nextArgs] = /\n\([\d,]+ more characters: (\w+) (\{.*\})\)$/.exec(part) ?? []
    return line ? [part.slice(0, -line.length), ...(await parts(next, JSON.parse(nextArgs), limit))] : [part]
  }
  return { ...team, call, parts }
}

const BY_TYPE = { string: "", array: [], integer: 0, boolean: false }
const FILLERS = {
  "the empty value of its type": ({ type }) => BY_TYPE[type],
  null: () => null,
  "a space": () => " ",
  "[]": () => [],
  "{}": () => ({}),
  '[""]': ({ type }) => (type === "array" ? [""] : ""),
  'the text "[]"': ({ type }) => (type === "array" ? "[]" : ""),
}

describe("empty arguments", () => {
  test.for(Object.entries(FILLERS))("each unused one filled with %s is not given", async ([, filler]) => {
    const { call, ralph, tess } = await withTools()
    const filled = (name, args = {}) => {
      const { properties } = ALL_TOOLS.find((tool) => tool.name === name)
      const unused = Object.entries(properties).map(([field, property]) => [field, filler(property)])
      return call(name, { ...Object.fromEntries(unused), ...args })
    }
    await filled("task", { action: "add", title: "Build" })
    const fields = { text: "All of it", owner: "tess", after: ["t1"], priority: "high", intent: "deploy" }
    await filled("task", { action: "add", title: "Ship", ...fields })
    await filled("task", { action: "edit", id: "t2", title: "Release" })
    expect(await ralph.call("task", { id: "t2" })).toMatchObject({ ...fields, title: "Release", waitingFor: ["t1"] })
    expect(await tess.inbox()).toEqual([])

    await filled("msg_send", { to: "tess", text: "Hello" })
    expect(await tess.inbox()).toMatchObject([
      { text: "Hello", kind: "message", data: null, ref: null, subject: null, tags: [], requiresResponse: false },
    ])
    expect(await filled("say", { text: "Done" })).toContain("is stored")
    for (const tool of ["msg_inbox", "msg_read", "msg_pull", "msg_history", "task", "reserve", "team", "worktree_list"])
      expect(await filled(tool), tool).toBe(await call(tool))
    expect(await filled("route", { action: "rooms" })).toContain("general")
  })

  test("what only looks empty is kept", () => {
    for (const args of [{ text: "[]" }, { text: 0 }, { data: false }, { data: { errors: [] } }, { data: [null, ""] }])
      expect(dropEmptyArguments(args)).toEqual(args)
    expect(dropEmptyArguments({ requiresResponse: false, data: "{}", ref: { type: "", value: "" } })).toEqual({
      requiresresponse: false,
    })
  })

  test("a field is cleared by naming it, and an edit says what a usual value replaced", async () => {
    const { call, ralph } = await withTools()
    await call("task", { action: "add", title: "Build" })
    await call("task", { action: "add", title: "Ship", owner: "tess", after: "t1", priority: "high" })
    const edit = (args) => call("task", { action: "edit", id: "t2", ...args })
    expect((await refusal(edit({ after: [], owner: "" }))).hint).toContain('"clear"')
    expect((await refusal(edit({ owner: "ira", clear: "owner" }))).message).toContain("both")
    expect((await refusal(edit({ clear: ["title"] }))).message).toContain("owner, after or intent")
    expect(await edit({ priority: "normal", complexity: "medium" })).toMatch(
      /Its priority was high, and is now normal\.$/,
    )
    await edit({ clear: ["owner", "after"], after: [] })
    expect(await ralph.call("task", { id: "t2" })).toMatchObject({ owner: null, after: [] })
  })
})

describe("long results", () => {
  test("a long task shows its result first, and can be read to its end", async () => {
    const { parts, ralph } = await withTools()
    const text = Array.from({ length: 2000 }, (_, at) => `${at}😀`).join(" ")
    await ralph.call("addTask", { title: "Port", text, owner: "ralph" })
    await ralph.call("progressTask", { id: "t1", text: "Half way" })
    await ralph.call("finishTask", { id: "t1", result: "It is ported" })
    const shown = await parts("task", { action: "show", id: "t1" })
    expect(shown[0]).toContain("| Result: It is ported")
    const whole = shown.map((part) => part.replace(/^.*\n/, "").replace(/^\| /gm, "")).join("")
    expect(whole).toContain(text)
    expect(whole).toMatch(/Half way$/)
  })

  test("each part fits a client that counts bytes", async () => {
    const { ralph } = await withTools()
    const textLimit = { characters: 6000, bytes: 9000 }
    const caller = {
      call: async (name, input) => ({ ...(await ralph.call(name, input)), ...(name === "me" && { textLimit }) }),
    }
    await ralph.call("addTask", { title: "Translate", text: "漢".repeat(5000) })
    const { text } = await runTool("task", { action: "show", id: "t1" }, caller, new AbortController().signal)
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(9000)
    expect(text).toMatch(/more characters: task \{.*"offset":\d+\}\)$/)
  })

  test("the board, the team, reservations, rooms and a message's recipients can be read to their ends", async () => {
    const names = Array.from({ length: 40 }, (_, at) => `a-member-with-a-long-name-${at}`)
    const members = names.map((name) => `  ${name}: {}\n`).join("")
    const { call, parts, ralph } = await withTools(`${THREE_AGENTS}${members}limits: { context: 1000 }\n`)
    for (const title of names) await ralph.call("addTask", { title })
    expect(await call("reserve", { paths: names })).toContain("You hold 40 reservations")
    const { id } = await ralph.send("all", "Hello")
    const recipients = JSON.parse(/more: msg_history (\{.*\})/.exec(await call("msg_history", { id }))[1])

    const calls = [["task"], ["team"], ["reserve"], ["route", { action: "rooms" }], ["msg_history", recipients]]
    for (const [tool, args] of calls) {
      const shown = await parts(tool, args, 1000)
      expect(shown.length, tool).toBeGreaterThan(1)
      const lines = shown.join(tool === "route" ? "" : "\n")
      expect(new Set(lines.match(/a-member-with-a-long-name-\d+/g)), tool).toEqual(new Set(names))
    }
  })

  test("the board gives the call for its older finished tasks, cancelled ones too", async () => {
    const { call, parts, ralph } = await withTools()
    for (let number = 1; number <= 12; number++)
      await ralph.call("cancelTask", { id: (await ralph.call("addTask", { title: `Step ${number}` })).id })
    const older = JSON.parse(/\(Older ones: task (\{.*\})\)$/.exec(await call("task"))[1])
    expect(await parts("task", older)).toEqual(["t2 cancelled | Step 2\nt1 cancelled | Step 1"])
  })

  test("a file in UTF-16 with a byte-order mark is shown as its text", async () => {
    const { call, ralph } = await withTools()
    const snapshot = { base64: Buffer.from("\ufeffCafé", "utf16le").toString("base64") }
    const { id } = await ralph.send("tess", "See", { ref: "file:log.txt", snapshot })
    expect(await call("msg_history", { id })).toContain("| Café\n")
  })
})
