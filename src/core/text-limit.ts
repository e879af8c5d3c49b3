import { truncate } from "./text.js"

/** How much text a model may be given at once. Clients count in different units, and the text must fit in each. */
export interface TextLimit {
  characters: number
  /** As `escapedBytes` counts them. Never fewer than `characters`. */
  bytes?: number
  lines?: number
}

/** UTF-8 bytes, after the escaping that a client may add before it measures: as a JSON string, and `<` as `&lt;`. */
export function escapedBytes(text: string): number {
  return Buffer.byteLength(JSON.stringify(text)) - 2 + 3 * (text.match(/[<>]/g)?.length ?? 0)
}

export function lineCount(text: string): number {
  return text === "" ? 0 : text.split("\n").length
}

/**
 * The text's size in the limit's characters: its length, or more if it uses a larger share of the bytes or lines. So
 * texts whose sizes add up to at most `limit.characters` fit together in every unit.
 */
export function sizeOf(text: string, limit?: TextLimit): number {
  if (!limit) return text.length
  const byBytes = limit.bytes ? escapedBytes(text) / limit.bytes : 0
  const byLines = limit.lines ? lineCount(text) / limit.lines : 0
  return Math.max(text.length, Math.ceil(limit.characters * Math.max(byBytes, byLines)))
}

/** Truncates the text until its rendered form has at most this size. */
export function truncateToSize(text: string, size: number, limit?: TextLimit, render = (part: string) => part): string {
  let part = truncate(text, size)
  for (let used = sizeOf(render(part), limit); used > size && part !== ""; used = sizeOf(render(part), limit))
    part = truncate(part, Math.floor((part.length * size) / used))
  return part
}
