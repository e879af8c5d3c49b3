import { appendFileSync, renameSync, statSync, writeSync } from "node:fs"
import { pino } from "pino"
import { errorCode, errorMessage } from "../../../core/errors.js"
import type { Log } from "../../../core/log.js"

const ROTATE_AT_BYTES = 5 * 1024 * 1024

/** A line of JSON for each entry. A log that can't be written, as on a full disk, never stops the hub. */
export function logTo({ file, standardError }: { file: string | undefined; standardError: boolean }): Log {
  const write = (line: string) => {
    try {
      if (file) append(file, line)
      if (standardError) writeSync(2, line)
    } catch {
      // There is nowhere left to report this.
    }
  }
  const formatters = { level: (level: string) => ({ level }) }
  const options = { base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime, formatters }
  return pino({ ...options, serializers: { err: serializeError } }, { write })
}

/** Rotates the log, and keeps one older file. */
function append(file: string, line: string): void {
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_AT_BYTES) renameSync(file, `${file}.old`)
  appendFileSync(file, line, { mode: 0o600 })
}

/** Keeps members' text out of the log: a driver's error repeats the row, and a parser's message quotes its input. */
function serializeError(cause: unknown): object {
  const frames = cause instanceof Error ? cause.stack?.split("\n").filter((line) => /^ {4}at /.test(line)) : undefined
  return {
    type: cause instanceof Error ? cause.name : typeof cause,
    code: errorCode(cause) || undefined,
    message: cause instanceof SyntaxError ? errorMessage(cause).replace(/['"].*/s, "…") : errorMessage(cause),
    stack: frames?.map((frame) => frame.trim()),
  }
}
