import { EarshotError } from "./errors.js"

// Near the longest string that Node can hold.
const MAX_LINE_LENGTH = 500_000_000
const BOM_BYTES = 2
const LINE_END = /[\r\n](?<!\r(?=\n))/

/** Reads UTF-8, or the UTF-16 that a byte-order mark announces. Anything else is refused. */
export function decodeText(bytes: Uint8Array, source: string): string {
  return checked(() => decoderFor(bytes).decode(bytes), source)
}

/** Decodes a program's output, which can't be refused. Invalid bytes are replaced, and a note says so. */
export function decodeOutput(bytes: Uint8Array): string {
  try {
    return decoderFor(bytes).decode(bytes)
  } catch {
    const text = decoderFor(bytes, { fatal: false }).decode(bytes)
    return `${text.trimEnd()}\n\n(Some of these bytes were not UTF-8 text. Each \ufffd stands for what could not be read.)`
  }
}

/** Like `decodeText`, but yields the lines of a stream of any size. */
export async function* decodeLines(chunks: AsyncIterable<Uint8Array>, source: string): AsyncIterable<string> {
  let decoder: ReturnType<typeof decoderFor> | undefined
  let bytes: Uint8Array = new Uint8Array()
  const decode = (stream: boolean) => {
    decoder ??= decoderFor(bytes)
    return decoder.decode(bytes, { stream })
  }
  let unfinished = ""
  for await (const chunk of chunks) {
    bytes = Buffer.concat([bytes, chunk])
    // A pipe's first chunk may hold only half of the byte-order mark.
    if (bytes.length < BOM_BYTES) continue
    const [first = "", ...others] = checked(() => decode(true), source).split(LINE_END)
    bytes = new Uint8Array()
    unfinished += first
    if (unfinished.length > MAX_LINE_LENGTH)
      throw new EarshotError("too_large", `${source} has a line that is too long.`)
    if (others.length === 0) continue
    yield* [unfinished, ...others.slice(0, -1)]
    unfinished = others.at(-1) ?? ""
  }
  const rest = unfinished + checked(() => decode(false), source)
  yield* rest.split(LINE_END).filter(Boolean)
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
  // UTF-32, UTF-16 with no mark, and a list from `find -print0` all decode without an error.
  if (!text.includes("\0")) return text
  throw new EarshotError(
    "invalid_input",
    `${source} holds NUL bytes, so it is not UTF-8 text.`,
    "Save it as UTF-8. If the NULs separate names, make them line breaks with tr '\\0' '\\n'.",
  )
}
