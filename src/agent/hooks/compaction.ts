import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { Signal } from "../../contract/signal.js"
import { dig, readJson } from "../../shared/clients/loose-json.js"
import { readTail } from "../../shared/clients/transcript.js"
import { hasExited, windowId } from "./remote-signal.js"

// Some clients have no hook for compaction, so each hook searches what their transcript has gained since the last one.
// How far it has been read is kept in the state folder, in one file for each window.

export const TRANSCRIPT_OFFSETS = "transcript-offsets"

/** Call `commit` once the hub has the result, so that the next hook finds a compaction that this one failed to report. */
export function scanTranscript(
  { transcript, event, windows }: Signal,
  marker: string | undefined,
  stateFolder: string,
) {
  if (!marker || transcript === undefined) return undefined
  const folder = join(stateFolder, TRANSCRIPT_OFFSETS)
  const file = join(folder, windowId(windows[0]))
  const saved = readJson(file)
  const isKnown = dig(saved, "transcript") === transcript && event !== "start"
  const { text, size } = readTail(transcript, isKnown ? Number(dig(saved, "size")) : Number.POSITIVE_INFINITY)
  return {
    result: { wasCompacted: text.includes(marker), transcriptAt: size },
    commit() {
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      for (const old of isKnown ? [] : readdirSync(folder).filter(hasExited)) rmSync(join(folder, old), { force: true })
      writeFileSync(file, JSON.stringify({ transcript, size }), { mode: 0o600 })
    },
  }
}
