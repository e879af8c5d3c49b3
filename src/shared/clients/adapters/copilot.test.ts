import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { newFolder } from "../../../../test/support/cli.js"
import { copilot, whyNoExtension } from "./copilot.js"
import { observationOf } from "./copilot-evidence.js"

const event = (type: string, data: object = {}, agentId?: string) => ({ type, data, agentId })
const result = (content: string, toolCallId = "a") =>
  event("tool.execution_complete", { toolCallId, result: { content } })
const said = (content: string, agentId?: string) => event("assistant.message", { content }, agentId)
const STOPPED = event("hook.end", { hookType: "agentStop" })
const ASKED = event("permission.requested", { requestId: "p" })
const IN_BACKGROUND = result("<command started in background with shellId: 4>")

function observed(...events: object[]) {
  const file = join(newFolder().path, "events.jsonl")
  writeFileSync(file, [event("user.message"), ...events].map((one) => `${JSON.stringify(one)}\n`).join(""))
  return observationOf(file)
}

test.for([
  ["a dialog behind another call's result", [said(""), ASKED, result("ok")], "waiting"],
  ["a dialog that was answered", [said(""), ASKED, event("permission.completed", { requestId: "p" })], "working"],
  ["an MCP server's question", [event("hook.start", { input: { notificationType: "elicitation_dialog" } })], "waiting"],
  ["a subagent's end", [said(""), { ...STOPPED, agentId: "s" }], "working"],
  [
    "a stop that a hook refuses",
    [said(""), event("hook.end", { ...STOPPED.data, output: { decision: "block" } })],
    "working",
  ],
  ["a prompt that was taken back", [event("session.usage_checkpoint", { pendingRewriteSources: ["rewind"] })], "idle"],
] as const)("after %s, Copilot CLI's state is read from its log", ([, events, state]) => {
  expect(observed(...events).state).toBe(state)
})

test.for([
  ["a command in the background", [IN_BACKGROUND], true],
  [
    "a command that has outlasted its wait",
    [result("so far\n<command with shellId: 4 is still running after 30 seconds. More.>")],
    true,
  ],
  ["a command that has ended", [IN_BACKGROUND, event("system.notification", { kind: { shellId: "4" } })], false],
  ["a command that was read to its end", [IN_BACKGROUND, result("<shellId: 4 completed with exit code 0>")], false],
  ["a command that was stopped", [IN_BACKGROUND, result("<command with id: 4 stopped>")], false],
  ["another command's end", [IN_BACKGROUND, result("<shellId: 5 completed with exit code 0>")], true],
  ["a command of an earlier process", [IN_BACKGROUND, event("session.resume")], false],
  ["a subagent at work", [event("subagent.started", {}, "s")], true],
  ["a subagent that is done", [event("subagent.started", {}, "s"), event("subagent.completed", {}, "s")], false],
] as const)("with %s, a finished turn says whether a job will wake Copilot CLI", ([, events, hasBackgroundJob]) => {
  expect(observed(...events, said("Mine."), said("A subagent's.", "s"), STOPPED).ending).toEqual({
    outcome: "finished",
    lastText: "Mine.",
    hasBackgroundJob,
  })
})

test.for([
  [{ errorType: "rate_limit", statusCode: 429 }, "rate_limit"],
  [{ errorType: "rate_limit", statusCode: 429, errorCode: "insufficient_quota" }, "account"],
  [{ errorType: "quota" }, "account"],
  [{ errorType: "query", statusCode: 500 }, "service"],
] as const)("Copilot CLI's error %j is of the kind %s", ([error, errorKind]) => {
  expect(observed(event("session.error", error)).ending).toMatchObject({ outcome: "failed", errorKind })
})

test.for([
  ['{ "url": "https://example.com/*", /* on */ "experimental": true, // since May\n}', undefined],
  ['{ // "experimental": true\n}', "its experimental setting is off"],
  ['{ "experimental": true, "extensions": { "mode": "disabled" } }', "earshot's extension is switched off in it"],
] as const)("with the settings %s, what keeps the extension from loading is: %s", ([text, problem]) => {
  const { path } = newFolder()
  writeFileSync(join(path, "settings.json"), text)
  expect(whyNoExtension({ COPILOT_HOME: path })?.problem).toBe(problem)
})

test("a shell whose session has no conversation of its own is a subagent's", () => {
  const { path } = newFolder()
  mkdirSync(join(path, "session-state", "main"), { recursive: true })
  const isSubagent = (id: string) =>
    copilot.shellSession({ COPILOT_HOME: path, COPILOT_AGENT_SESSION_ID: id })?.isSubagent
  expect([isSubagent("main"), isSubagent("other")]).toEqual([false, true])
})

test("Copilot CLI is resumed with its lasting options, and without its first prompt", () => {
  const given = ["--yolo", "-i", "Go", "--allow-tool", "write", "shell(git:*)", "--model", "m", "--continue"]
  expect(copilot.resumeArgs?.(given, { conversation: "c1", prompt: "wake" })).toEqual([
    "--yolo",
    "--allow-tool",
    "write",
    "shell(git:*)",
    "--model",
    "m",
    "--resume=c1",
  ])
})
