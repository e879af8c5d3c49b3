import { win32 } from "node:path"
import { EarshotError } from "../errors.js"
import { shellCommand } from "../shell.js"
import { openLibrary } from "./native.js"
import { isWindows } from "./platform.js"

// On Windows, the shell that runs a hook depends on the client and on what is installed: it may be Git Bash,
// PowerShell or cmd.exe. So a line is written in what the three have in common. PowerShell takes a first word in quotes
// for a string, not a program, and each of them expands something between double quotes.

const BARE = /^[\p{L}\p{M}\p{N}_:./\\~+-]+$/u
const QUOTABLE = /^[^"“”„$`%!]+$/

/** The words as a line that a client's shell runs. */
export function hookLine(words: readonly string[]): string {
  return isWindows() ? windowsHookLine(words, shortPathOf) : shellCommand(words)
}

export function windowsHookLine([program = "", ...args]: readonly string[], shorten: (path: string) => string): string {
  const fitted = (path: string, form: RegExp) => {
    const word = form.test(path) ? path : shorten(path)
    if (form.test(word)) return word.replaceAll("\\", "/")
    throw new EarshotError(
      "invalid_input",
      `no hook can name ${path}, since Windows's shells would each read that path differently.`,
      "Install it in a folder whose path has only letters, digits, dots and dashes.",
    )
  }
  const quoted = (word: string) => (BARE.test(word) ? word : `"${word}"`)
  return [fitted(program, BARE), ...args.map((arg) => quoted(fitted(arg, QUOTABLE)))].join(" ")
}

/** Such as C:\PROGRA~1\nodejs\node.exe. The file's own name stays. A disk may be set to keep no short names. */
function shortPathOf(path: string): string {
  const getShortPath = openLibrary("kernel32.dll")<(path: string, into: Buffer, length: number) => number>(
    "uint32_t GetShortPathNameW(str16, void *, uint32_t)",
  )
  const [folder, into] = [win32.dirname(path), Buffer.alloc(2 * 32_768)]
  const length = getShortPath(folder, into, into.length / 2)
  return length ? win32.join(into.toString("utf16le", 0, 2 * length), win32.basename(path)) : path
}
