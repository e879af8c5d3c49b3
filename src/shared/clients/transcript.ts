import { closeSync, fstatSync, openSync, readSync } from "node:fs"
import type { Usage } from "../../contract/signal.js"
import { orNull } from "../../core/errors.js"
import { dig, numberOf } from "./loose-json.js"

const TAIL_BYTES = 256 * 1024

/** Reads from the offset `from`, or else only the tail, since transcripts grow to many megabytes. */
export function readTail(path: unknown, from?: number): { text: string; size: number } {
  const file = orNull(() => openSync(String(path), "r"))
  if (file === null) return { text: "", size: 0 }
  const tail = orNull(() => {
    const { size } = fstatSync(file)
    const start = Math.min(size, from ?? Math.max(0, size - TAIL_BYTES))
    const bytes = Buffer.alloc(size - start)
    readSync(file, bytes, 0, bytes.length, start)
    return { text: bytes.toString(), size }
  })
  closeSync(file)
  return tail ?? { text: "", size: 0 }
}

/** The last value that `pick` finds in a JSON Lines transcript. Only lines that contain `marker` are parsed. */
export function lastInTranscript<Found>(
  path: unknown,
  marker: string,
  pick: (record: unknown) => Found | undefined,
): Found | undefined {
  for (const line of readTail(path).text.split("\n").reverse()) {
    // The first line is cut, and the last may be half written.
    const found = line.includes(marker) ? orNull(() => pick(JSON.parse(line))) : null
    if (found !== null && found !== undefined) return found
  }
  return undefined
}

/** What is left of the tightest of a client's rate limits, each of which has a percentage and `resets_at` in seconds. */
export function headroomOf(limits: unknown, usedField: string): Usage {
  const used = (limit: unknown) => numberOf(dig(limit, usedField))
  const [tightest] = Object.values(limits ?? {})
    .filter((limit) => Number.isFinite(used(limit)))
    .sort((a, b) => used(b) - used(a))
  if (!tightest) return {}
  const headroom = Math.round(Math.max(0, 100 - used(tightest))) / 100
  return { headroom, headroomUntil: numberOf(dig(tightest, "resets_at")) * 1000 || null }
}
