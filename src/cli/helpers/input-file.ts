import { isUtf8 } from "node:buffer"
import { createReadStream } from "node:fs"
import { isatty } from "node:tty"
import { decodeText } from "../../core/decode.js"
import { EarshotError, errorCode, errorMessage } from "../../core/errors.js"
import { system } from "../../core/system/current.js"
import { isWindows } from "../../core/system/platform.js"
import { printStderr } from "./terminal.js"

// The most that any settings can allow. The hub applies the team's own limit.
const MAX_BYTES = 64 * 1024 * 1024

export function sourceName(path: string): string {
  return path === "-" ? "standard input" : path
}

/** Text that may be given either as an argument or with `--file`. */
export async function textFrom(argument: string | undefined, file: string | undefined): Promise<string | undefined> {
  if (file !== undefined && argument !== undefined)
    throw new EarshotError("usage", "give the text or --file, not both.")
  return file === undefined ? argument : readInputFile(file)
}

/** The text of a file, or of standard input for `-`. Nothing is changed but a byte-order mark, which is dropped. */
export async function readInputFile(path: string): Promise<string> {
  if (path === "-" && isatty(0))
    printStderr(`Reading standard input. End it with ${isWindows() ? "Ctrl-Z and Enter" : "Ctrl-D"}.`)
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of readChunks(path)) {
    size += chunk.length
    if (size > MAX_BYTES) {
      const message = `${sourceName(path)} is past the limit for a message.`
      throw new EarshotError("too_large", message, "Send a pointer to it with --ref file:PATH.")
    }
    chunks.push(chunk)
  }
  return decodeText(Buffer.concat(chunks), sourceName(path))
}

/** Node silently turns an argument's invalid bytes into U+FFFD. Only Linux shows the bytes, to tell whether it did. */
export function refuseUndecodedArguments(): void {
  if (!process.argv.slice(2).some((arg) => arg.includes("\ufffd"))) return
  const bytes = system.rawArguments?.()
  if (!bytes || isUtf8(bytes)) return
  throw new EarshotError("invalid_input", "an argument is not UTF-8 text.", "Convert it to UTF-8, as with iconv.")
}

/** The bytes of a file, or of standard input for `-`. */
export async function* readChunks(path: string): AsyncIterable<Buffer> {
  try {
    yield* path === "-" ? process.stdin : createReadStream(path)
  } catch (cause) {
    const why = { ENOENT: "there is no such file", EISDIR: "it is a folder" }[errorCode(cause)] ?? errorMessage(cause)
    throw new EarshotError("invalid_input", `${sourceName(path)} can't be read: ${why}.`)
  }
}
