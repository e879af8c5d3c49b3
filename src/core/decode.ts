import { EarshotError } from "./errors.js"

// Near the longest string that Node can hold.
const LONGEST_LINE = 500_000_000
/** The length of UTF-16's byte-order mark. */
const MARK = 2

/** Reads UTF-8, or the UTF-16 that a byte-order mark announces. Anything else is refused. */
export function decodeText(bytes: Uint8Array, source: string): string {
  return checked(() => decoderFor(bytes).decode(bytes), source)
}

/** For a program's output, which can't be asked for again. Bytes that aren't text are marked, and the text says so. */
export function decodeOutput(bytes: Uint8Array): string {
  try {
    return decoderFor(bytes).decode(bytes)
  } catch {
    const text = decoderFor(bytes, { fatal: false }).decode(bytes)
    return `${text.trimEnd()}\n\n(Some of these bytes were not UTF-8 text. Each \ufffd stands for what could not be read.)`
  }
}

/** As `decodeText`, for a file of any size, line by line. */
export async function* decodeLines(chunks: AsyncIterable<Uint8Array>, source: string): AsyncIterable<string> {
  let decoder: ReturnType<typeof decoderFor> | undefined
  const decode = (bytes?: Uint8Array) =>
    checked(() => {
      decoder ??= decoderFor(bytes ?? new Uint8Array())
      return decoder.decode(bytes, { stream: bytes !== undefined })
    }, source)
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

function decoderFor([first, second]: Uint8Array, options = { fatal: true }) {
  if (first === 0xff && second === 0xfe) return new TextDecoder("utf-16le", options)
  return new TextDecoder(first === 0xfe && second === 0xff ? "utf-16be" : "utf-8", options)
}

function checked(decode: () => string, source: string): string {
  let text: string
  try {
    text = decode()
  } catch {
    throw new EarshotError("invalid_input", `${source} is not UTF-8 text.`, "Save it as UTF-8.")
  }
  // UTF-32, UTF-16 with no mark, and a list from `find -print0` all decode without a fault.
  if (!text.includes("\0")) return text
  throw new EarshotError(
    "invalid_input",
    `${source} holds NUL bytes, so it is not UTF-8 text.`,
    "Save it as UTF-8. If the NULs separate names, make them line breaks with tr '\\0' '\\n'.",
  )
}
