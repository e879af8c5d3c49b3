import { isUtf8 } from "node:buffer"
import { createReadStream, existsSync, readFileSync } from "node:fs"
import { isatty } from "node:tty"
import { decodeText } from "../../core/decode.js"
import { EarshotError, errorCode, errorMessage } from "../../core/errors.js"
import { printStderr } from "./terminal.js"

// The most that any settings can allow. The hub applies the team's own limit.
const LARGEST = 64 * 1024 * 1024

export function sourceName(path: string): string {
  return path === "-" ? "standard input" : path
}

export async function textFrom(argument: string | undefined, file: string | undefined): Promise<string | undefined> {
  if (file !== undefined && argument !== undefined)
    throw new EarshotError("usage", "give the text or --file, not both.")
  return file === undefined ? argument : readInputFile(file)
}

/** The text of a file, or of standard input for `-`, exactly as it is but for a byte-order mark. */
export async function readInputFile(path: string): Promise<string> {
  if (path === "-" && isatty(0)) printStderr("Reading standard input. End it with Ctrl-D.")
  const chunks: Buffer[] = []
  let size = 0
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      size += chunk.length
      if (size > LARGEST) break
      chunks.push(chunk)
    }
  } catch (cause) {
    throw unreadable(path, cause)
  }
  if (size > LARGEST) {
    throw new EarshotError(
      "too_large",
      `${sourceName(path)} is past the limit for a message.`,
      "Send a pointer to it with --ref file:PATH.",
    )
  }
  return decodeText(Buffer.concat(chunks), sourceName(path))
}

const RAW_ARGUMENTS = "/proc/self/cmdline"

/** Node replaces an argument's bad bytes without a word. Only Linux shows whether that is where a U+FFFD came from. */
export function refuseUndecodedArguments(): void {
  if (!process.argv.slice(2).some((arg) => arg.includes("\ufffd"))) return
  if (!existsSync(RAW_ARGUMENTS) || isUtf8(readFileSync(RAW_ARGUMENTS))) return
  throw new EarshotError("invalid_input", "an argument is not UTF-8 text.", "Convert it to UTF-8, as with iconv.")
}

export function unreadable(path: string, cause: unknown): EarshotError {
  const why = { ENOENT: "there is no such file", EISDIR: "it is a folder" }[errorCode(cause)] ?? errorMessage(cause)
  return new EarshotError("invalid_input", `${sourceName(path)} can't be read: ${why}.`)
}
