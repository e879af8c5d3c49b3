import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { temporaryFolder } from "../../../../test/support/temporary-folder.js"
import { signal } from "../../../contract/signal.js"
import { ADAPTERS } from "../registry.js"
import { observationOf } from "./claude-evidence.js"
import { endingIn, showsFarewell, troubleOnScreen } from "./gemini-evidence.js"

// test/clients runs the real clients. These are the cases that take too long there, or need a missed hook.

function transcriptOf(...records: object[]): string {
  const path = join(temporaryFolder(), "transcript.jsonl")
  writeFileSync(path, records.map((record) => `${JSON.stringify({ timestamp: "", ...record })}\n`).join(""))
  return path
}

/** Fails unless the hub would accept the signal. */
function signalOf(client: keyof typeof ADAPTERS, input: object) {
  return signal.parse({ ...ADAPTERS[client].parseHook({ ...input }, {}).signal, client, cwd: "/shop" })
}

describe("Claude Code", () => {
  const prompt = { type: "user", message: { content: "Paint the shed" } }
  const request = { type: "api-request", querySource: "repl_main_thread" }
  const reply = (text: string) => ({ type: "assistant", message: { content: [{ text }], stop_reason: "end_turn" } })
  const seen = (status: string, ...records: object[]) => observationOf({ status }, transcriptOf(...records))

  test("a scheduled prompt is not a person's, and a schedule will start another turn", () => {
    const call = { name: "CronCreate", input: { cron: "0 * * * *", prompt: 'Look at "main"' } }
    const transcript_path = transcriptOf(prompt, { type: "assistant", message: { content: [call] } })
    const isAutomatic = (prompt: string) =>
      signalOf("claude", { hook_event_name: "UserPromptSubmit", prompt, transcript_path }).isAutomatic
    expect(['Look at "main"', "Look at", "Paint the shed"].map(isAutomatic)).toEqual([true, false, false])

    const atStop = (rest: object) => signalOf("claude", { hook_event_name: "Stop", ...rest }).hasBackgroundJob
    expect([{ session_crons: [{ id: "a" }] }, { session_crons: [] }, {}].map(atStop)).toEqual([true, false, false])
  })

  test("an MCP tool with an argument called questions asks for permission like any other", () => {
    const input = { tool_name: "mcp__quiz__add", tool_input: { questions: ["Why?"] } }
    expect(signalOf("claude", { hook_event_name: "PermissionRequest", ...input }).dialog).toEqual({
      kind: "permission",
      tool: "mcp__quiz__add",
      text: '{"questions":["Why?"]}',
    })
  })

  test("the transcript says how a turn ended whose hook was missed", () => {
    const failure = { ...reply("Credit balance is too low"), isApiErrorMessage: true, error: "billing_error" }
    expect(seen("idle", prompt, failure).ending).toMatchObject({ outcome: "failed", errorKind: "account" })
    expect(seen("idle", prompt, reply("Done.")).ending).toMatchObject({ outcome: "finished", lastText: "Done." })
    expect(seen("shell", reply("Done."), prompt).ending).toEqual({ outcome: "interrupted", hasBackgroundJob: true })
  })

  test("a status that has only just changed is not believed, since the transcript may lack the turn's end", () => {
    expect(observationOf({ status: "idle", statusUpdatedAt: Date.now() }, transcriptOf(prompt)).state).toBeUndefined()
  })

  test("retries are counted from the last message, and a background subagent is no turn", () => {
    expect(seen("busy", prompt, request, request, request).retrying).toEqual({ error: "api_error" })
    expect(seen("busy", request, request, prompt, request).retrying).toBeNull()
    const ended = [reply("Sanding."), { type: "system", pendingBackgroundAgentCount: 1 }]
    expect(seen("busy", ...ended)).toMatchObject({ state: "idle", ending: { hasBackgroundJob: true } })
    expect(seen("busy", ...ended, prompt).state).toBe("working")
  })

  test("a try counts although its line was written before that of the message which it sends", () => {
    const at = (ms: number, record: object) => ({ ...record, timestamp: new Date(ms).toISOString() })
    const overtaken = [at(1, request), at(2, reply("Let me look.")), at(4, request), at(3, prompt), at(5, request)]
    expect(seen("busy", ...overtaken).retrying).toBeNull()
    expect(seen("busy", ...overtaken, at(6, request)).retrying).toEqual({ error: "api_error" })
  })
})

describe("Gemini CLI", () => {
  const failure = { type: "error", content: '[API Error: {"error":{"code":403,"status":"PERMISSION_DENIED"}}]' }
  const note = { type: "info", content: "This request failed." }

  test("a turn that dies after it has said something is still a failure, and an earlier error is none", () => {
    const atStop = (...records: object[]) =>
      signalOf("gemini", {
        hook_event_name: "AfterAgent",
        prompt_response: "Let me look.",
        transcript_path: transcriptOf(...records),
      })
    expect(atStop(failure, note)).toMatchObject({ event: "halt", error: "PERMISSION_DENIED", errorKind: "account" })
    expect(atStop(failure, note, { type: "user" }, { type: "gemini" }).event).toBe("stop")
    expect(endingIn(transcriptOf(failure, { type: "info", content: "Request cancelled." }))).toEqual({
      outcome: "interrupted",
    })
  })

  test("an empty answer is a failure only if the transcript says nothing", () => {
    const atStop = (transcript_path?: string) =>
      signalOf("gemini", { hook_event_name: "AfterAgent", prompt_response: "[no response text]", transcript_path })
    expect(atStop()).toMatchObject({ event: "halt", errorKind: "service" })
    expect(atStop(transcriptOf({ type: "gemini" })).event).toBe("stop")
  })

  test("words in the conversation are not taken for a retry, a dialog or a farewell", () => {
    const box = "╭──────╮\n│ Usage limit reached. │\n│ ● 1. Keep trying │\n│   2. Stop │\n╰──────╯\n"
    const screen = `✦ Rate limit reached. Agent powering down.\n${box} ⠴ Thinking... (esc to cancel, 3s)\n >   Type your message`
    expect(troubleOnScreen(screen)).toEqual({ retrying: null })
    expect(showsFarewell(screen)).toBe(false)
    expect(troubleOnScreen(box).dialog?.text).toBe("Usage limit reached.")
  })
})

describe("OpenCode", () => {
  test("a failure has its kind and its reset from the API's answer", () => {
    const failed = (details: object) => signalOf("opencode", { event: "halt", error: "APIError", details })
    const before = Date.now()
    const limited = failed({ statusCode: 429, message: "Slow down.", responseHeaders: { "retry-after": "60" } })
    expect(limited).toMatchObject({ errorKind: "rate_limit", errorText: "Slow down." })
    expect(limited.resetsAt).toBeGreaterThanOrEqual(before + 60_000)
    expect(failed({ statusCode: 429, responseBody: '{"code":"insufficient_quota"}' }).errorKind).toBe("account")
    expect(failed({ statusCode: 429, responseHeaders: { "retry-after": "1e999" } }).resetsAt).toBeUndefined()
  })

  test("the plugin of an earlier release still reports dialogs, failures and its end", () => {
    expect(signalOf("opencode", { event: "dialog" }).dialog).toBeUndefined()
    expect(signalOf("opencode", { event: "halt", error: "APIError" }).errorKind).toBe("service")
    expect(signalOf("opencode", { event: "halt", error: "ProviderAuthError" }).errorKind).toBe("account")
    expect(signalOf("opencode", { event: "end" }).wasQuit).toBeUndefined()
  })
})
