import { execFileSync } from "node:child_process"
import { appendFileSync, truncateSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { temporaryFolder } from "../../../../test/support/temporary-folder.js"
import { claudeRecords, jsonLines } from "../../../../test/support/transcripts.js"
import { readActivity } from "./read.js"

// test/clients/peek.test.ts reads what the real clients write. These are the cases that are hard to make them write.

const { says, calls, gets } = claudeRecords()

function transcriptOf(...records) {
  const path = join(temporaryFolder(), "transcript.jsonl")
  writeFileSync(path, jsonLines(...records))
  return path
}

const read = (transcript, client = "claude") => readActivity({ client, transcript, nativeId: null })
const brief = (activity) => activity.calls.map(({ text, state }) => `${text} ${state}`)

test("a call with no result is running, unless the agent has spoken since", async () => {
  const records = [calls("lost"), says("Again."), calls("bad"), gets("bad", { is_error: true }), calls("npm test")]
  const activity = await read(transcriptOf(...records))
  expect([activity.lastText, brief(activity)]).toEqual([
    "Again.",
    ["lost unfinished", "bad failed", "npm test running"],
  ])
})

test("a subagent's words, the client's own remarks and a half-written line are passed over", async () => {
  const synthetic = says("API Error")
  synthetic.message.model = "<synthetic>"
  const transcript = transcriptOf(says("Mine."), { ...says("Theirs."), isSidechain: true }, synthetic, null, 7)
  appendFileSync(transcript, JSON.stringify(says("Half")).slice(0, -9))
  expect(await read(transcript)).toEqual({ lastText: "Mine.", calls: [] })
})

test("lines that are longer than a chunk are read whole, and only the last ten calls are given", async () => {
  const long = "é😀".repeat(200_000)
  const steps = Array.from({ length: 12 }, (_, at) => calls(`step ${at}`))
  const activity = await read(transcriptOf(says(long), ...steps, gets("step 11", { content: long })))
  expect(activity.lastText === long).toBe(true)
  expect(brief(activity).slice(0, 1).concat(brief(activity).slice(9))).toEqual(["step 2 running", "step 11 done"])
})

test("only the end of a large transcript is read", async () => {
  const transcript = transcriptOf(says("Long ago."))
  truncateSync(transcript, 100e6)
  appendFileSync(transcript, `\n${jsonLines(calls("ls"))}`)
  const activity = await read(transcript)
  expect([activity.lastText, brief(activity)]).toEqual([null, ["ls running"]])
})

test("what is missing, no file or no database gives nothing", async () => {
  const folder = temporaryFolder()
  execFileSync("mkfifo", [join(folder, "pipe")])
  for (const path of [undefined, folder, join(folder, "none"), join(folder, "pipe")])
    expect(await read(path)).toBeNull()
  expect(await read(transcriptOf(says("No database.")), "opencode")).toBeNull()
})

test("a command of Codex's runs until it has completed, though its first output came earlier", async () => {
  const call = { type: "function_call", call_id: "c", name: "exec_command", arguments: '{"cmd":"make"}' }
  const output = "Chunk ID: 1\nWall time: 10.0 seconds\nProcess running with session ID 7\nOutput:\n"
  const transcript = transcriptOf(
    { payload: call },
    { payload: { type: "function_call_output", call_id: "c", output } },
  )
  expect(brief(await read(transcript, "codex"))).toEqual(["make running"])
  appendFileSync(transcript, jsonLines({ payload: { type: "item_completed", item: { id: "c", status: "failed" } } }))
  expect(brief(await read(transcript, "codex"))).toEqual(["make failed"])
})
