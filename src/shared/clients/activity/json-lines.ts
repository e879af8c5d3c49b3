import { open } from "node:fs/promises"
import { orNull } from "../../../core/errors.js"
import type { Step, StepReader } from "./step.js"

const CHUNK_BYTES = 256 * 1024
/** Room for a few images or long results after the last words. A transcript may be a hundred times as large. */
const MAX_BYTES = 4 * 1024 * 1024
const NEWLINE = 0x0a

/** A reader for a JSON Lines transcript. `stepsIn` gives one record's steps in the order in which they happened. */
export function jsonLinesReader(stepsIn: (record: unknown) => Step[]): StepReader {
  return async function* (transcript) {
    for await (const line of linesFromEnd(transcript)) {
      // The last line may be half written.
      const record = line === "" ? null : orNull(() => JSON.parse(line))
      if (record) yield* stepsIn(record).reverse()
    }
  }
}

async function* linesFromEnd(path: string): AsyncIterable<string> {
  const file = await open(path)
  try {
    const { size } = await file.stat()
    let cutLine: Buffer[] = []
    for (let end = size; end > Math.max(0, size - MAX_BYTES); end -= CHUNK_BYTES) {
      const chunk = Buffer.alloc(Math.min(CHUNK_BYTES, end))
      await file.read(chunk, 0, chunk.length, end - chunk.length)
      const firstBreak = chunk.indexOf(NEWLINE)
      if (firstBreak >= 0) {
        const whole = Buffer.concat([chunk.subarray(firstBreak + 1), ...cutLine])
        yield* whole.toString().split("\n").reverse()
      }
      cutLine = firstBreak >= 0 ? [chunk.subarray(0, firstBreak)] : [chunk, ...cutLine]
    }
    if (size <= MAX_BYTES) yield Buffer.concat(cutLine).toString()
  } finally {
    await file.close()
  }
}
