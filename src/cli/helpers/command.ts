import { type Command, InvalidArgumentError } from "commander"
import { parseDuration } from "../../core/duration.js"
import { errorMessage } from "../../core/errors.js"
import { refuseUndecodedArguments } from "./input-file.js"
import { Invocation } from "./invocation.js"
import { replaceDashWithStdin } from "./stdin-argument.js"

/** No real argument can hold a NUL, so it marks text that only looks like an option. */
const TEXT_MARK = "\0"

/** Keeps the parser from taking "- first point" or "--force broke it" for an option. Options have no spaces. */
export function markText(argv: readonly string[]): string[] {
  return argv.map((arg) => (/^-[^=]*\s/.test(arg) ? TEXT_MARK + arg : arg))
}

function unmarked<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(unmarked) as Value
  return typeof value === "string" && value.startsWith(TEXT_MARK) ? (value.slice(1) as Value) : value
}

/** `usage` is the name and the arguments, as in `rename <name> <new>`. */
export function subcommand(parent: Command, usage: string, description: string): Command {
  return parent.command(usage).description(description)
}

/**
 * Gives a command its action, and the options `--as` and `--json`. The action gets the command's other options, and may
 * return an exit status.
 */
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
      const { as, json, ...own } = options
      const status = await action(new Invocation({ as, json }), args as Arguments, own as Options)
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
  const asLimit = asWholeNumber(1, Number.MAX_SAFE_INTEGER)
  return command.option("--limit <n>", `at most this many ${what} (default: 50)`, asLimit)
}

export function withPaging(command: Command): Command {
  return withLimit(command).option("--cursor <cursor>", "go on from an earlier page")
}
