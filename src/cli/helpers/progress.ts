import { isatty } from "node:tty"
import { SECOND } from "../../core/duration.js"
import { printStderr } from "./terminal.js"

/** Shows progress on standard error: as one line that is rewritten in a terminal, and otherwise every few seconds. */
export function progress(): { show(describe: () => string): void; end(): void } {
  const isTerminal = isatty(2)
  const every = isTerminal ? SECOND / 5 : 5 * SECOND
  let next = Date.now() + every
  const clearLine = "\r\u001b[K"
  return {
    show(describe) {
      if (Date.now() < next) return
      next = Date.now() + every
      if (isTerminal) process.stderr.write(clearLine + describe())
      else printStderr(describe())
    },
    end() {
      if (isTerminal) process.stderr.write(clearLine)
    },
  }
}

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`
}
