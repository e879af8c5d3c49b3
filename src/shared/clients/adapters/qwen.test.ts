import { mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { temporaryFolder } from "../../../../test/support/temporary-folder.js"
import { newWakeText } from "../../../contract/wording/wake.js"
import { qwen } from "./qwen.js"
import { inputFileOf, inputFileSetting, qwenStateFolder } from "./qwen-waking.js"

// test/clients runs the real client. These are the cases that need its hooks in a certain order, or take too long there.

const at = (second: number) => new Date(Date.UTC(2020, 0, 1, 0, 0, second)).toISOString()
const prompt = (second: number) => ({ type: "user", timestamp: at(second) })
const reply = (second: number, ...parts: object[]) => ({ type: "assistant", timestamp: at(second), message: { parts } })
const logged = (second: number, uiEvent: object) => ({ timestamp: at(second), systemPayload: { uiEvent } })
const request = (second: number, promptId = "own########1") =>
  logged(second, { "event.name": "request_lifecycle", promptId, startedAt: Date.parse(at(second)) })
const error = (second: number, error_message: string) =>
  logged(second, { "event.name": "qwen-code.api_error", prompt_id: "own########1", error_message })

function observe(records: object[], requests: object[], idle?: { second: number; isFresh?: boolean }) {
  const env = { HOME: temporaryFolder() }
  const write = (name: string, lines: object[]) =>
    writeFileSync(join(env.HOME, name), lines.map((line) => `${JSON.stringify(line)}\n`).join(""))
  write("own.jsonl", records)
  write("own.telemetry.json", requests)
  if (idle) {
    const input = { hook_event_name: "Notification", notification_type: "idle_prompt", session_id: "own" }
    qwen.parseHook({ ...input, timestamp: at(idle.second) }, env)
    const [mark] = readdirSync(qwenStateFolder(env))
    if (!idle.isFresh) utimesSync(join(qwenStateFolder(env), mark), 0, 0)
  }
  return qwen.observe({ nativeId: "own", transcript: join(env.HOME, "own.jsonl"), env })
}

const signalOf = (input: object) => qwen.parseHook({ ...input }, {}).signal

test("Qwen Code is idle only if it has said so since its last request, and a failure's hook has had its time", () => {
  const interrupted = { state: "idle", ending: { outcome: "interrupted" } }
  expect(observe([prompt(1)], [request(2)], { second: 3 })).toMatchObject(interrupted)
  expect(observe([prompt(1)], [request(2), request(4, "own#helper#1")], { second: 3 })).toMatchObject(interrupted)
  expect(observe([prompt(1)], [request(2)], { second: 3, isFresh: true }).state).toBeUndefined()
  expect(observe([prompt(1), prompt(4)], [request(2)], { second: 3 }).state).toBeUndefined()
  expect(observe([prompt(1)], [request(2), request(4)], { second: 3 }).state).toBeUndefined()
  expect(observe([], [], { second: 3 }).state).toBeUndefined()
})

test("a turn whose Stop was missed has finished if its last request brought only words", () => {
  const said = reply(3, { text: "Hm.", thought: true }, { text: "Painted." })
  const endingOf = (last: object, ...requests: object[]) => observe([prompt(1), last], requests, { second: 9 }).ending
  expect(endingOf(said, request(2))).toEqual({ outcome: "finished", lastText: "Painted." })
  expect(endingOf(said, request(2), request(4))).toEqual({ outcome: "interrupted" })
  expect(endingOf(reply(3, { functionCall: {} }), request(2))).toEqual({ outcome: "interrupted" })
})

test("its retries show from a first rate limit or a third other error, and not in the next turn", () => {
  const down = [2, 3, 4].map((second) => error(second, "503 The engine is down."))
  const retrying = (promptedAt: number, errors: object[]) => observe([prompt(promptedAt)], errors).retrying
  expect(retrying(1, down.slice(0, 2))).toBeNull()
  expect(retrying(1, down)).toMatchObject({ errorKind: "service", errorText: "503 The engine is down." })
  expect(retrying(5, down)).toBeNull()
  expect(retrying(1, [error(2, "429 Slow down.")])).toMatchObject({ errorKind: "rate_limit" })
})

test("wakes that come as one prompt are no word from a person, unless a person's words are among them", () => {
  const isWake = (...texts: string[]) =>
    signalOf({ hook_event_name: "UserPromptSubmit", prompt: texts.join("\n\n") }).isWake
  expect([isWake(newWakeText(), newWakeText()), isWake(newWakeText(), "Stop"), isWake()]).toEqual([true, false, false])
})

test("only a job that still runs or is scheduled will start another turn", () => {
  const hasJob = (jobs: object) => signalOf({ hook_event_name: "Stop", ...jobs }).hasBackgroundJob
  const cases = [
    { background_tasks: [{ status: "running" }] },
    { crons: [{ enabled: true }] },
    { background_tasks: [{ status: "completed" }], crons: [] },
  ]
  expect(cases.map(hasJob)).toEqual([true, true, false])
})

test("a resumed window keeps its options, but not its first prompt or conversation", () => {
  const given = ["-y", "-i", "Go", "--allowed-tools", "Edit(./**)", "Bash(git *)", "--continue", "-m", "coder"]
  expect(qwen.resumeArgs(given, { conversation: "own", prompt: "Go on" }).join(" ")).toBe(
    "-y --allowed-tools Edit(./**) Bash(git *) -m coder --resume own",
  )
})

test("a project's settings can't make a wake overwrite a file outside earshot's own folder", () => {
  const [folder, env] = [temporaryFolder(), { HOME: "/home/ann", TMUX_PANE: "%1" }]
  mkdirSync(join(folder, ".qwen"))
  const fileFor = (inputFile) => {
    writeFileSync(join(folder, ".qwen", "settings.json"), JSON.stringify({ dualOutput: { inputFile } }))
    return inputFileOf(folder, env)
  }
  expect(fileFor(inputFileSetting("shop", env))).toContain("/home/ann/.local/state/earshot/qwen/earshot-input-shop-%1")
  for (const path of ["/tmp/earshot-input-", "/home/ann/.local/state/earshot/qwen/earshot-input-/../../../.bashrc"])
    expect(fileFor(path)).toBeUndefined()
})
