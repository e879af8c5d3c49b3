import { expect, test } from "vitest"
import { newCodexTranscript } from "../../../../test/support/codex-transcript.js"
import { observeTranscript } from "./codex-transcript.js"

function inTurn() {
  const transcript = newCodexTranscript("one")
  transcript.start()
  const observe = (rest = {}) => observeTranscript({ transcript: transcript.path, nativeId: "one", ...rest })
  return { ...transcript, observe }
}

const http = (name, status) => ({ [name]: { http_status_code: status } })

test.each([
  [http("response_too_many_failed_attempts", 429), "exceeded retry limit, last status: 429", "HTTP 429", "rate_limit"],
  [http("http_connection_failed", 401), "unexpected status 401 Unauthorized", "HTTP 401", "account"],
  [http("http_connection_failed", null), "Connection failed", "http_connection_failed", "service"],
  ["usage_limit_exceeded", "You’ve hit your usage limit.", "usage_limit_exceeded", "rate_limit"],
  ["usage_limit_exceeded", "Quota exceeded. Check your plan and billing details.", "usage_limit_exceeded", "account"],
  ["usage_limit_exceeded", "Your workspace is out of credits.", "usage_limit_exceeded", "account"],
  ["project_spend_limit_exceeded", "Limit reached.", "project_spend_limit_exceeded", "account"],
  ["unauthorized", "Your access token could not be refreshed.", "unauthorized", "account"],
  ["server_overloaded", "Selected model is at capacity.", "server_overloaded", "service"],
  [null, "Something new.", "other", "service"],
])("the error %j, “%s”, is called %s and counts as %s", (info, errorText, error, errorKind) => {
  const { fail, observe } = inTurn()
  fail(info, errorText)
  expect(observe()).toMatchObject({ state: "idle", ending: { outcome: "failed", error, errorKind, errorText } })
})

test("only a limit that is used up gives the time of the reset", () => {
  const resetAfter = (used) => {
    const { add, fail, observe } = inTurn()
    const limits = { primary: { used_percent: 30, resets_at: 1 }, secondary: { used_percent: used, resets_at: 2 } }
    add("token_count", { info: null, rate_limits: limits })
    fail("usage_limit_exceeded")
    return observe().ending.resetsAt
  }
  expect([resetAfter(100), resetAfter(90)]).toEqual([2000, undefined])
})

test("an ending counts only until the next turn starts, and only for its own conversation", () => {
  const { add, start, observe } = inTurn()
  add("turn_aborted")
  expect(observe().ending).toEqual({ outcome: "interrupted" })
  expect(observe({ nativeId: "two" })).toEqual({})
  start()
  expect(observe().state).toBeUndefined()
})

test("a dialog that opens after the turn has finished is left open", () => {
  const { add, observe } = inTurn()
  add("task_complete", { last_agent_message: "Done." })
  expect(observe({ state: "working" }).ending).toEqual({ outcome: "finished", lastText: "Done." })
  expect(observe({ state: "waiting" }).state).toBeUndefined()
})

test("a dialog counts as closed only while no call could be asking", () => {
  const { call, output, observe } = inTurn()
  call("exec_command", { cmd: "make" }, "first")
  call("exec_command", { cmd: "ls" }, "second")
  output("second")
  expect(observe().state).toBeUndefined()
  output("first", "Process running with session ID 1")
  call("write_stdin", { session_id: 1, chars: "" })
  expect(observe().state).toBe("working")
  call("spawn_agent", {})
  output("spawn_agent")
  expect(observe().state).toBeUndefined()
})
