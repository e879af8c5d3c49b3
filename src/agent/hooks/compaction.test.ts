import { appendFileSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { processInfo } from "../../core/processes.js"
import { scanTranscript, TRANSCRIPT_OFFSETS } from "./compaction.js"

function windowIn(stateFolder: string, owner = processInfo(process.pid)) {
  const transcript = join(temporaryFolder(), "transcript.jsonl")
  const compact = () => appendFileSync(transcript, "COMPACTED\n")
  const scan = (event: string) =>
    scanTranscript({ event, transcript, windows: [{ process: owner }] }, "COMPACTED", stateFolder)
  /** Whether a hook that reaches its hub reports a compaction. */
  const hook = (event = "tool") => {
    const { result, commit } = scan(event)
    commit()
    return result.wasCompacted
  }
  return { compact, scan, hook }
}

test("a compaction is reported once, and one from before the conversation was opened is not", () => {
  const { compact, hook } = windowIn(temporaryFolder())
  compact()
  expect([hook("start"), hook()]).toEqual([false, false])
  compact()
  expect([hook(), hook()]).toEqual([true, false])
})

test("a compaction that a hook failed to report is found by the next hook", () => {
  const { compact, scan, hook } = windowIn(temporaryFolder())
  hook("start")
  compact()
  expect([scan("tool").result.wasCompacted, hook()]).toEqual([true, true])
})

test("each window keeps its own place, and those of windows that have exited are removed", () => {
  const stateFolder = temporaryFolder()
  const exited = windowIn(stateFolder, { pid: process.pid, birth: "earlier" })
  const [first, second] = [windowIn(stateFolder), windowIn(stateFolder, processInfo(process.ppid))]
  for (const window of [exited, first, second]) window.hook("start")
  first.compact()
  expect([second.hook(), first.hook()]).toEqual([false, true])
  expect(readdirSync(join(stateFolder, TRANSCRIPT_OFFSETS))).toHaveLength(2)
})
