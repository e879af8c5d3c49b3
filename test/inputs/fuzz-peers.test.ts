import { once } from "node:events"
import { createServer } from "node:net"
import { join } from "node:path"
import fc from "fast-check"
import { describe, expect, onTestFinished, test } from "vitest"
import { buildSignal, parseHookInput } from "../../src/agent/hooks/hook.js"
import { HubConnection } from "../../src/agent/sdk/hub-connection.js"
import { operations } from "../../src/contract/operations.js"
import { parseInput } from "../../src/core/validate.js"
import { ADAPTERS } from "../../src/shared/clients/registry.js"
import { socketTransport } from "../../src/shared/local/socket-transport.js"
import { assertProperty, PROPERTY_TEST_OPTIONS } from "../support/properties.js"
import { temporaryFolder } from "../support/temporary-folder.js"
import { damaged, damagedJson, oddValue, valueOrRefusal } from "./fuzzing.js"

describe("hook input", PROPERTY_TEST_OPTIONS, () => {
  const session = { session_id: "s1", cwd: "project", transcript_path: "none.jsonl" }
  const edit = { file_path: "a.ts", filePath: "a.ts", command: "*** Update File: a.ts" }
  const events = (start, prompt, beforeTool, editor, stop) =>
    [
      { hook_event_name: start, source: "startup" },
      { hook_event_name: prompt, prompt: "Hello" },
      { hook_event_name: beforeTool, tool_name: editor, tool_input: edit },
      { hook_event_name: beforeTool, tool_name: "Bash", agent_id: "a1", tool_input: { command: "earshot read" } },
      { hook_event_name: stop, last_assistant_message: "Done.", prompt_response: "Done." },
    ].map((event) => ({ ...session, ...event }))
  const fromPlugin = [
    { event: "prompt", session_id: "s1", prompt: "Hello" },
    { event: "beforeEdit", args: edit },
    { event: "subagentTool", tool: "bash", args: { command: "earshot read" } },
    { event: "stop", lastText: "Done.", tokens: 10, contextWindow: 100 },
    { event: "halt", error: "APIError", details: { statusCode: 429, responseHeaders: { "retry-after": "5" } } },
  ]
  const SAMPLES = {
    claude: [
      ...events("SessionStart", "UserPromptSubmit", "PreToolUse", "Edit", "Stop"),
      { context_window: { used_percentage: 40 }, rate_limits: { day: { used_percentage: 9, resets_at: 1 } } },
    ],
    codex: events("SessionStart", "UserPromptSubmit", "PreToolUse", "apply_patch", "Stop"),
    gemini: events("SessionStart", "BeforeAgent", "BeforeTool", "write_file", "AfterAgent"),
    copilot: [
      { sessionId: "s1", cwd: "project", prompt: "Hello", transformedPrompt: "Hello" },
      ...events("PostToolUse", "UserPromptSubmit", "PreToolUse", "Write", "Stop"),
    ],
    qwen: events("SessionStart", "UserPromptSubmit", "PreToolUse", "write_file", "Stop"),
    opencode: fromPlugin,
    pi: fromPlugin,
    kilo: fromPlugin,
  }

  test.for(Object.keys(ADAPTERS))("from %s, however damaged, is a signal for the hub or is refused", (client) => {
    const adapter = ADAPTERS[client]
    const read = (text) => {
      const { signal } = adapter.parseHook(parseHookInput(text), {}) ?? {}
      const call = signal && { signal: buildSignal(adapter, signal, "project", {}), root: "project", reader: "one" }
      return call && parseInput(operations.hook.input, JSON.parse(JSON.stringify(call)))
    }
    expect(read(JSON.stringify(SAMPLES[client][0])).signal).toMatchObject({ client, nativeId: "s1" })
    return assertProperty(1000, damagedJson(...SAMPLES[client]), (text) => valueOrRefusal(() => read(text)))
  })
})

describe("the answer on the socket", PROPERTY_TEST_OPTIONS, () => {
  /** A function that makes one call, to a server that sends these bytes and hangs up. */
  async function scriptedHub() {
    const socket = join(temporaryFolder(), "hub.sock")
    let reply: Buffer
    const server = createServer((caller) => caller.on("error", () => {}).once("data", () => caller.end(reply)))
    await once(server.listen(socket), "listening")
    onTestFinished(() => void server.close())
    const finder = { location: null, find: async () => ({ url: "http://hub.test", token: "t", socket }) }
    const link = new HubConnection({ finder, transport: socketTransport, via: "script", retryFor: 0, onWarning() {} })
    return (bytes) => {
      reply = Buffer.from(bytes)
      return link.request(
        () => ({ method: "GET", path: "/v1/me" }),
        (body) => body,
      )
    }
  }
  const answer = (status, json, more = "") =>
    `HTTP/1.1 ${status}\r\nContent-Length: ${Buffer.byteLength(json)}\r\n${more}\r\n${json}`

  test("is read whole, and never taken for whole when it is cut short", async () => {
    const callGetting = await scriptedHub()
    await assertProperty(200, fc.tuple(oddValue, fc.nat()), async ([value, lost]) => {
      const whole = Buffer.from(answer("200 OK", JSON.stringify(value)))
      expect(JSON.stringify(await callGetting(whole))).toBe(JSON.stringify(value))
      const cut = whole.subarray(0, -1 - (lost % whole.length))
      await expect(callGetting(cut)).rejects.toMatchObject({ code: "hub_unreachable" })
    })
  })

  test("a damaged one is a value, or an error with a code and a message", async () => {
    const callGetting = await scriptedHub()
    const failure = { error: { code: "not_found", message: "there is no such message.", hint: "Look again." } }
    const answers = fc.oneof(
      damaged(answer("200 OK", '{"name":"zoë"}', "Earshot-Warning: line%203\r\n")),
      damagedJson(failure).map((json) => answer("404 Not Found", json)),
    )
    const isText = expect.any(String)
    await assertProperty(600, answers, (bytes) =>
      callGetting(bytes).catch(({ name, code, message, hint = "" }) =>
        expect([name, code, message, hint]).toEqual(["EarshotError", isText, isText, isText]),
      ),
    )
  })
})
