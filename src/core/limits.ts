import { EarshotError } from "./errors.js"
import { nestsDeeperThan } from "./json.js"
import { withCommas } from "./text.js"

/** The defaults of `limits` in the settings. */
export const DEFAULT_LIMITS = {
  size: 1024 * 1024,
  depth: 64,
  recipients: 1000,
  rate: 1000,
  burst: 5000,
  context: 6000,
  chain: 20,
}

/** A larger file is referred to by its name and hash alone. */
export const MAX_SNAPSHOT_BYTES = 1024 * 1024

/** The most values in one structured field, such as a list of names. No setting raises this limit. */
export const MAX_VALUES = 100_000

export const PAGE_SIZE = 50
export const MAX_PAGE_SIZE = 1000

/** A page of large messages ends early, so that one call can't ask for a gigabyte. */
export const MAX_PAGE_BYTES = 8 * 1024 * 1024

export function limitError(what: string, name: keyof typeof DEFAULT_LIMITS, limit: number, unit: string): EarshotError {
  return new EarshotError(
    "too_large",
    `${what} past the limit of ${withCommas(limit)} ${unit}.`,
    `limits.${name} in earshot.yaml raises it.`,
  )
}

/** Refuses text and data that are past the limits for one message. */
export function checkSize(what: string, text: string, data: unknown, limits: { size: number; depth: number }): void {
  if (nestsDeeperThan(data, limits.depth)) throw limitError("the data is nested", "depth", limits.depth, "levels")
  const size = Buffer.byteLength(text + (data === null ? "" : JSON.stringify(data)))
  if (size > limits.size) throw limitError(`${what} is ${withCommas(size)} bytes,`, "size", limits.size, "bytes")
}
