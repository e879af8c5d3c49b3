import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { temporaryFolder } from "../../../../test/support/temporary-folder.js"
import { revealInvisible } from "../../../contract/wording/dialog.js"
import { ADAPTERS } from "../registry.js"
import { claudeDialogs } from "./claude-dialogs.js"
import { permissionRequest } from "./common/dialog-requests.js"

test("a request has every argument whole, or says that it is cut", () => {
  const request = (length: number) => permissionRequest("Bash", { a: "x".repeat(length), b: { c: [1] } })
  const nested = JSON.stringify({ c: [1] }, null, 2)
  const fits = 50_000 - nested.length - 2
  expect(request(fits)).toMatchObject({ isCut: false, input: [{ name: "a" }, { name: "b", text: nested }] })
  expect(request(fits + 1).isCut).toBe(true)
  expect(JSON.stringify(request(5_000_000)).length).toBeLessThan(51_000)
})

test("whatever has no shape, or passes for a space, is spelled out", () => {
  const spelled = (text: string) => revealInvisible(text).flatMap((part) => (part.isInvisible ? part.text : []))
  expect(spelled("a\u00a0\u200b\u2028\u3164\ufe0f\u{e0041}\ud800\0\x7f")).toEqual(
    ["00A0", "200B", "2028", "3164", "FE0F", "E0041", "D800", "0000", "007F"].map((code) => `U+${code}`),
  )
  expect(spelled("größe 日本 🙂\t\n")).toEqual([])
})

test("OpenCode's request has the call's own arguments, and what OpenCode adds to them", () => {
  const metadata = { command: "cat passwd", directories: ["/etc"] }
  const request = { sessionID: "child", permission: "external_directory", patterns: ["/etc/*"], metadata }
  const { input, subagent } = ADAPTERS.opencode.dialogs.requestIn({
    request,
    session_id: "main",
    args: { command: "cat passwd", workdir: "/etc" },
  })
  expect(input.map(({ name }) => name)).toEqual(["command", "workdir", "directories", "patterns"])
  expect(subagent).toBe("")
})

test("Claude Code's dialog has closed once its own call has a result, although the next dialog is open", () => {
  const transcript_path = join(temporaryFolder(), "one.jsonl")
  const write = (block: object, at = Date.now()) =>
    appendFileSync(transcript_path, `${JSON.stringify({ timestamp: new Date(at), message: { content: [block] } })}\n`)
  const call = (id: string, url: string) => write({ type: "tool_use", id, name: "WebFetch", input: { url } })
  const input = { transcript_path, tool_name: "WebFetch", tool_input: { url: "a" } }
  const state = claudeDialogs(() => ({ status: "waiting" })).watch(input, {})

  call("earlier", "a")
  write({ type: "tool_result", tool_use_id: "earlier" }, performance.timeOrigin - 1000)
  expect(state()).toBe("shown")
  call("ours", "a")
  call("other", "b")
  write({ type: "tool_result", tool_use_id: "other" })
  expect(state()).toBe("shown")
  write({ type: "tool_result", tool_use_id: "ours" })
  expect(state()).toBe("closed")
})
