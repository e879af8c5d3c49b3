import { type Command, CommanderError } from "commander"
import { hubFinder } from "../agent/sdk/hub-finder.js"
import { EarshotError, errorCode, toFailure } from "../core/errors.js"
import { listed, printable } from "../core/text.js"
import { markText } from "./helpers/command.js"
import { EXIT } from "./helpers/invocation.js"
import { hasPrinted, print, printStderr, style } from "./helpers/terminal.js"
import { program } from "./program.js"

const WAITED_IN_VAIN = new Set(["wait_over", "timed_out", "deadlock"])

async function main(argv: string[]): Promise<void> {
  const earshot = program(argv[0])
  try {
    const [first, topic] = argv
    const isKnown = topic === undefined || subcommandOf(earshot, topic) !== undefined
    if (first === "help") await earshot.parseAsync(isKnown ? [...argv.slice(1), "--help"] : [topic], { from: "user" })
    else if (argv.length === 0 && !hasTeam()) earshot.outputHelp()
    else if (argv.every((arg, at) => /^--(json|as(=.*)?)$/.test(arg) || argv[at - 1] === "--as"))
      await earshot.parseAsync(["status", ...argv], { from: "user" })
    else await earshot.parseAsync(markText(argv), { from: "user" })
  } catch (cause) {
    if (cause instanceof CommanderError && cause.exitCode === 0) return
    const command = subcommandOf(earshot, argv[0])
    const meant = (command && subcommandOf(command, argv[1])) ?? command
    const error = cause instanceof CommanderError ? usageError(cause, meant) : cause
    const options = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv
    await report(error, options.includes("--json"))
    // A half-started hub's open ports would keep the process alive, with the team's lock.
    if (command?.name() === "serve") process.exit()
  }
}

function subcommandOf(parent: Command, name: string | undefined): Command | undefined {
  return parent.commands.find((known) => known.name() === name)
}

function asTyped(command: Command): string {
  return command.parent ? `${asTyped(command.parent)} ${command.name()}` : "earshot"
}

function hasTeam(): boolean {
  try {
    hubFinder({}, process.env)
    return true
  } catch (cause) {
    return errorCode(cause) !== "no_team"
  }
}

function usageError({ code, message }: CommanderError, command: Command | undefined): EarshotError {
  const help = `${command ? asTyped(command) : "earshot"} --help shows the usage.`
  if (code === "commander.help") return new EarshotError("usage", "a command is missing.", help)
  const text = message
    .replace(/^error: /, "")
    .replaceAll("\0", "")
    .replace(/\n\((.*)\)/, ". $1")
    .replace(/(?<![.?])$/, ".")
  const subcommands = command?.commands.map((known) => known.name()) ?? []
  if (code === "commander.excessArguments" && subcommands.length > 0) {
    return new EarshotError("usage", `${command?.name()} takes only ${listed(subcommands, "or")} after it.`, help)
  }
  if (code === "commander.excessArguments" && /\b(text|title|words)\b/.test(command?.usage() ?? ""))
    return new EarshotError("usage", text, `Put quotes around text with spaces. ${help}`)
  if (code === "commander.unknownOption" && !command)
    return new EarshotError("usage", text, `Options go after the command. ${help}`)
  return new EarshotError("usage", text, help)
}

async function report(cause: unknown, asJson: boolean): Promise<void> {
  const failure = toFailure(cause)
  const { code, message, hint } = failure.error
  process.exitCode = code === "usage" ? EXIT.usage : WAITED_IN_VAIN.has(code) ? EXIT.inVain : EXIT.failed
  // The reader has closed the pipe, as `head` does.
  if (errorCode(cause) === "EPIPE") return
  if (asJson && !hasPrinted()) return print(printable(JSON.stringify(failure))).catch(() => {})
  printStderr(`${style.red("error:")} ${printable(message)}${hint ? `\n${printable(hint)}` : ""}`)
}

void main(process.argv.slice(2))
