import { posix } from "node:path"

// What Linux and macOS have in common.

/** A command on the PATH is the file itself or a link to it, and a process's arguments show which was used. */
export function commandNames(path: string): string[] {
  // Some npm packages keep their native program under a hidden name, beside the script that starts it.
  return [
    posix
      .basename(path)
      .replace(/^\./, "")
      .replace(/\.(exe|[cm]?js)$/, ""),
  ]
}

/** From entries of the form NAME=value. */
export function variablesIn(entries: string[]): Record<string, string> {
  return Object.fromEntries(entries.filter((entry) => entry.indexOf("=") > 0).map((entry) => entry.split(/=(.*)/s, 2)))
}

export function isTerminal(path: string | null | undefined): path is string {
  return /^\/dev\/(pts|tty)/.test(path ?? "")
}
