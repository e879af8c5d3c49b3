import { type Command, InvalidArgumentError } from "commander"
import { parseDuration } from "../../core/duration.js"
import { errorMessage } from "../../core/errors.js"
import { refuseUndecodedArguments } from "./input-file.js"
import { Invocation } from "./invocation.js"
import { replaceDashWithStdin } from "./stdin-argument.js"

/** No real argument holds this, so it can mark text that only looks like an option. */
const TEXT_MARK = "\0"

/** Options have no spaces, so "- first point" and "--force broke it" are text. */
export function markText(argv: readonly string[]): string[] {
  return argv.map((arg) => (/^-[^=]*\s/.test(arg) ? TEXT_MARK + arg : arg))
}

function unmarked<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(unmarked) as Value
  return typeof value === "string" && value.startsWith(TEXT_MARK) ? (value.slice(1) as Value) : value
}

/** Gives a command the options that all have, and its action. The action may return an exit status. */
export function setAction<Arguments extends unknown[], Options extends object = object>(
  command: Command,
  action: (cli: Invocation, args: Arguments, options: Options) => Promise<unknown>,
): void {
  command
    .option("--as <name>", "speak as this member")
    .option("--json", "print one JSON document")
    .action(async () => {
      const options = Object.fromEntries(
        Object.entries(command.optsWithGlobals()).map(([name, value]) => [name, unmarked(value)]),
      )
      const args = unmarked(command.processedArgs)
      refuseUndecodedArguments()
      await replaceDashWithStdin(command, args, options)
      const status = await action(new Invocation(options), args as Arguments, options as Options)
      if (typeof status === "number") process.exitCode = status
    })
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}

export function asDuration(value: string): number {
  try {
    return parseDuration(value)
  } catch (cause) {
    throw new InvalidArgumentError(errorMessage(cause))
  }
}

export function asWholeNumber(least: number, most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value.trim()) && Number(value) >= least && Number(value) <= most) return Number(value)
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`)
  }
}

export function withLimit(command: Command, what = "messages"): Command {
  return command.option(
    "--limit <n>",
    `at most this many ${what} (default: 50)`,
    asWholeNumber(1, Number.MAX_SAFE_INTEGER),
  )
}
