import { once } from "node:events"
import { setTimeout as delay } from "node:timers/promises"
import { stripVTControlCharacters } from "node:util"
import { formatDuration, SECOND } from "../../core/duration.js"
import { errorMessage } from "../../core/errors.js"
import { trees } from "../../core/system/current-trees.js"
import { keepEnd, printable } from "../../core/text.js"
import { proxiesWithPasswords } from "../../shared/proxy/proxy-variables.js"
import type { ExecOptions } from "./exec.js"
import { describeExit } from "./processes.js"

const KEPT_OUTPUT = 16_000
const LONGEST_TIMER = 2 ** 31 - 1

export interface ShellOptions extends ExecOptions {
  /** In milliseconds. */
  timeout: number
  signal?: AbortSignal
  /** Called whenever the line has printed more. The function that it is given returns the end of the output. */
  onOutput?(output: () => string): void
}

export interface ShellResult {
  outcome: "passed" | "failed" | "timed_out" | "aborted"
  /** How it ended, in words that follow its name, as in "exited with status 1". Null if it passed. */
  ending: string | null
  /** The end of its standard output and error together, as plain text. */
  output: string
}

/** Runs a line in the system's shell, with no input. Nothing that it has started is left running afterwards. */
export async function runShell(line: string, options: ShellOptions): Promise<ShellResult> {
  const { cwd, env, timeout, signal, onOutput } = options
  const aborted = { outcome: "aborted", ending: "was interrupted" } as const
  if (signal?.aborted) return { ...aborted, output: "" }
  const child = trees.startLine(line, { cwd, env })
  let printed = ""
  // The line needs the proxy, but what it prints is stored and sent to models.
  const output = () =>
    proxiesWithPasswords(env).reduce(
      (text, [name, address]) => text.split(address).join(`[$${name}]`),
      asPlainText(printed),
    )
  for (const stream of [child.stdout, child.stderr])
    stream?.setEncoding("utf8").on("data", (chunk: string) => {
      printed = keepEnd(printed + chunk, KEPT_OUTPUT)
      onOutput?.(output)
    })
  const closed = new Promise((resolve) => child.once("close", resolve))

  const over = new AbortController()
  const until = { signal: over.signal }
  const result = await Promise.race<Omit<ShellResult, "output">>([
    once(child, "exit").then(
      ([status, name]) => ({ outcome: status === 0 ? "passed" : "failed", ending: describeExit(status, name) }),
      (cause) => ({ outcome: "failed", ending: `could not be started (${errorMessage(cause)})` }),
    ),
    delay(Math.min(timeout, LONGEST_TIMER), null, until).then(() => ({
      outcome: "timed_out",
      ending: `did not finish in ${formatDuration(timeout)}`,
    })),
    ...(signal ? [once(signal, "abort", until).then(() => aborted)] : []),
  ])
  over.abort()
  if (child.pid !== undefined) await trees.end(child.pid)
  // A daemon that has left the group may hold the output open for ever.
  await Promise.race([closed, delay(SECOND, null, { ref: false })])
  for (const stream of child.stdio) stream?.destroy()
  return { ...result, output: output() }
}

/** Without colours, and with only the last state of a line that was drawn over, as a progress bar is. */
function asPlainText(printed: string): string {
  const lines = stripVTControlCharacters(printed).split("\n")
  return printable(lines.map((line) => line.trimEnd().split("\r").at(-1)).join("\n")).trimEnd()
}
