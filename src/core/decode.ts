import { EarshotError } from "./errors.js"

// Near the longest string that Node can hold.
const LONGEST_LINE = 500_000_000
/** The bytes that `encodingOf` looks at. */
const MARK = 4

/** Reads a text file as editors and PowerShell save it: UTF-8 or UTF-16, with or without a byte-order mark. */
export function decodeText(bytes: Uint8Array, source: string): string {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes)
  } catch {
    throw notText(source)
  }
}

/** The same for a file of any size, line by line. */
export async function* decodeLines(chunks: AsyncIterable<Uint8Array>, source: string): AsyncIterable<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined
  const decode = (bytes?: Uint8Array) => {
    try {
      decoder ??= new TextDecoder(encodingOf(bytes ?? new Uint8Array()), { fatal: true })
      return decoder.decode(bytes, { stream: bytes !== undefined })
    } catch {
      throw notText(source)
    }
  }
  let unfinished = ""
  for await (const bytes of withWholeMark(chunks)) {
    const [first = "", ...others] = decode(bytes).split(/[\r\n](?<!\r(?=\n))/)
    unfinished += first
    if (unfinished.length > LONGEST_LINE) throw new EarshotError("too_large", `${source} has a line that is too long.`)
    if (others.length === 0) continue
    yield* [unfinished, ...others.slice(0, -1)]
    unfinished = others.at(-1) ?? ""
  }
  const last = unfinished + decode()
  if (last) yield last
}

/** A pipe may hand over fewer bytes at first than it takes to tell the encoding. */
async function* withWholeMark(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  let start = new Uint8Array()
  for await (const bytes of chunks) {
    if (start.length >= MARK) yield bytes
    else {
      start = Buffer.concat([start, bytes])
      if (start.length >= MARK) yield start
    }
  }
  if (start.length < MARK) yield start
}

function notText(source: string): EarshotError {
  return new EarshotError("invalid_input", `${source} is not UTF-8 or UTF-16 text.`, "Save it as UTF-8.")
}

function encodingOf(bytes: Uint8Array): string {
  const [first, second, third, fourth] = bytes
  // Its mark begins like UTF-16's. `TextDecoder` refuses the name.
  if (first === 0xff && second === 0xfe && third === 0 && fourth === 0) return "utf-32"
  if (first === 0xff && second === 0xfe) return "utf-16le"
  if (first === 0xfe && second === 0xff) return "utf-16be"
  if (first && second === 0 && third && fourth === 0) return "utf-16le"
  if (first === 0 && second && third === 0 && fourth) return "utf-16be"
  return "utf-8"
}
