import { write, writeSync } from "node:fs"
import { isatty } from "node:tty"
import { styleText } from "node:util"
import { errorCode, orNull } from "../../core/errors.js"

const { NO_COLOR, FORCE_COLOR, TERM } = process.env

export const hasColour = !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : isatty(1) && TERM !== "dumb")

const inStyle = (format: Parameters<typeof styleText>[0]) => (text: string) =>
  hasColour ? styleText(format, text, { validateStream: false }) : text

export const style = {
  bold: inStyle("bold"),
  dim: inStyle("dim"),
  red: inStyle("red"),
  yellow: inStyle("yellow"),
  green: inStyle("green"),
  cyan: inStyle("cyan"),
  blue: inStyle("blue"),
}

export function isAtTerminal(): boolean {
  return isatty(0) || isatty(1)
}

export function terminalWidth(ifUnknown = 100): number {
  return (isatty(1) && process.stdout.columns) || Number(process.env.COLUMNS) || ifUnknown
}

const SMALLEST_PIPE = 4096

let printed = false

/** With `--json`, a failure after the result must not add a second document. */
export function hasPrinted(): boolean {
  return printed
}

/** Resolves once all is written. Unlike with `process.stdout`, a slow pipe doesn't block the renewal of leases. */
export async function print(text: string): Promise<void> {
  const isFirst = !printed
  printed = true
  if (isatty(1)) return void process.stdout.write(`${text}\n`)
  const bytes = Buffer.from(`${text}\n`)
  // A short first write can't block, and spares starting Node's thread pool. If it fails, `printBytes` reports why.
  const written = isFirst && bytes.length <= SMALLEST_PIPE ? orNull(() => writeSync(1, bytes)) : null
  await printBytes(bytes.subarray(written ?? 0))
}

/** Writes to standard output without blocking. Not for a terminal. */
export async function printBytes(bytes: Buffer): Promise<void> {
  for (let done = 0; done < bytes.length; ) {
    done += await new Promise<number>((resolve, reject) =>
      write(1, bytes, done, (error, written) => {
        if (errorCode(error) === "EAGAIN") setTimeout(resolve, 5, 0)
        else if (error) reject(error)
        else resolve(written)
      }),
    )
  }
}

export function printStderr(text: string): void {
  try {
    writeSync(2, `${text}\n`)
  } catch {
    // Nobody is there to read it.
  }
}

export function canAsk(): boolean {
  return isatty(0) && isatty(2)
}

/** Asks for a yes at the terminal. A script isn't asked, since running the command was its answer. */
export async function confirm(question: string): Promise<boolean> {
  if (!canAsk()) return true
  const { createInterface } = await import("node:readline/promises")
  const prompt = createInterface({ input: process.stdin, output: process.stderr })
  const answer = await prompt.question(`${question} [y/N] `).catch(() => "")
  prompt.close()
  return /^y(es)?$/i.test(answer.trim())
}
