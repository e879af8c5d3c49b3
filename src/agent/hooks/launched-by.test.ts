import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { isClientsHook, isClientsServer } from "./launched-by.js"

const CLAUDES_SHELL = { CLAUDECODE: "1", CLAUDE_PID: "1", CLAUDE_CODE_SESSION_ID: "outer" }
const COPILOT = { COPILOT_CLI: "1", CLAUDE_PROJECT_DIR: "/shop" }
const CLAUDES_TRANSCRIPT = "/home/ann/.claude/projects/-shop/own.jsonl"

test.for([
  ["Claude Code", "claude", true, { CLAUDE_PID: "1", CLAUDE_CODE_SESSION_ID: "own" }],
  ["Claude Code in Copilot's shell", "claude", true, { ...COPILOT, CLAUDE_CODE_SESSION_ID: "own" }],
  ["a Claude Code that sets no variables", "claude", true, {}, CLAUDES_TRANSCRIPT],
  ["the same in another's shell", "claude", true, CLAUDES_SHELL, CLAUDES_TRANSCRIPT],
  ["the same on Windows", "claude", true, {}, "C:\\Users\\ann\\.claude\\projects\\C--shop\\own.jsonl"],
  ["Copilot CLI", "claude", false, COPILOT, "/home/ann/.copilot/session-state/own/events.jsonl"],
  ["Copilot CLI in Claude Code's shell", "claude", false, { ...CLAUDES_SHELL, ...COPILOT }],
  ["Copilot CLI with only Claude Code's process", "claude", false, { CLAUDE_PID: "1", ...COPILOT }],
  ["an unknown program", "claude", false, { CLAUDE_PROJECT_DIR: "/shop" }, "/home/ann/.x/projects/a/chats/own.jsonl"],
  ["an unknown program in Claude Code's shell", "claude", false, CLAUDES_SHELL],
  ["Codex in Copilot's shell", "codex", true, COPILOT, "/home/ann/.codex/sessions/rollout-2030-own.jsonl"],
  ["Copilot CLI", "codex", false, COPILOT],
  ["Gemini CLI in Copilot's shell", "gemini", true, { ...COPILOT, GEMINI_SESSION_ID: "own" }],
  ["a program in Gemini CLI's shell", "gemini", false, { GEMINI_SESSION_ID: "outer" }],
])("a hook that %s runs counts as %s's: %s", ([, client, isOwn, env, transcript_path]) => {
  const input = { hook_event_name: "Stop", session_id: "own", transcript_path }
  expect(isClientsHook(ADAPTERS[client], input, env)).toBe(isOwn)
})

test.for([
  ["Claude Code under another name", "claude", true, { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "own" }],
  ["an unknown program", "claude", false, {}],
  ["an unknown program in Claude Code's shell", "claude", false, { ...CLAUDES_SHELL, CLAUDE_PID: "4194305" }],
  ["Codex under another name", "codex", true, {}],
  ["Copilot CLI", "codex", false, { COPILOT_AGENT_SESSION_ID: "own" }],
])("a server that %s starts counts as %s's: %s", ([, client, isOwn, env]) => {
  expect(isClientsServer(ADAPTERS[client], { HOME: temporaryFolder(), ...env })).toBe(isOwn)
})

test("a Claude Code under another name, in another's shell, is known by the file that it keeps for its process", () => {
  const CLAUDE_CONFIG_DIR = temporaryFolder()
  mkdirSync(join(CLAUDE_CONFIG_DIR, "sessions"))
  writeFileSync(join(CLAUDE_CONFIG_DIR, "sessions", `${process.ppid}.json`), "{}")
  expect(isClientsServer(ADAPTERS.claude, { ...CLAUDES_SHELL, CLAUDE_PID: "4194305", CLAUDE_CONFIG_DIR })).toBe(true)
})
