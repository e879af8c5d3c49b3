import { expect, test } from "vitest"
import { enclosingSession } from "./caller-location.js"

// No process has this id, so it stands for a client that a sandbox hides.
const HIDDEN = "4194305"

test("outside any client's shell there is no session", () => {
  expect(enclosingSession({ CLAUDE_PROJECT_DIR: "/shop" })).toBeUndefined()
})

test("of two clients, the one that is the nearer ancestor has the session", () => {
  const parent = String(process.ppid)
  expect(enclosingSession({ CLAUDE_PID: HIDDEN, OPENCODE_PID: parent }).client).toBe("opencode")
  expect(enclosingSession({ CLAUDE_PID: parent, CODEX_THREAD_ID: "one" }).client).toBe("claude")
})

test("in the sandbox of a Codex that Claude Code started, the session is Codex's", () => {
  const env = { CLAUDE_PID: HIDDEN, CLAUDE_CODE_SESSION_ID: "outer", CODEX_THREAD_ID: "inner" }
  expect(enclosingSession(env)).toEqual({ client: "codex", id: "inner" })
})
