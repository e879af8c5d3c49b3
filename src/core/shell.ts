import { isWindows } from "./system/platform.js"

/** The words as one command line, quoted where this system's shell needs it. On Windows that is PowerShell. */
export function shellCommand(words: readonly string[]): string {
  if (isWindows()) return powerShellCommand(words)
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ")
}

export function powerShellCommand(words: readonly string[]): string {
  // PowerShell takes typographic quotes for quotes too, and splits a bare option at a dot.
  const quote = (word: string) => `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`
  const line = words.map((word) => (/^(\w[\w:./\\-]*|-[\w-]+)$/.test(word) ? word : quote(word))).join(" ")
  return line.startsWith("'") ? `& ${line}` : line
}
