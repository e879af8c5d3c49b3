import type { Command } from "commander"
import { CLIENT_NAMES } from "../../contract/client-names.js"
import { KIND_NAMES, PRIORITIES } from "../../contract/kinds.js"
import { EarshotError } from "../../core/errors.js"
import { listed, quoted } from "../../core/text.js"
import type { Invocation } from "../helpers/invocation.js"

// Each script passes the words so far to `earshot completion --for`, so it never goes out of date.
const SCRIPTS: Record<string, string> = {
  bash: `_earshot() {
  local IFS=$'\\n'
  COMPREPLY=($(earshot completion --for -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _earshot earshot`,
  zsh: `_earshot() {
  local -a found
  found=(\${(f)"$(earshot completion --for -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _earshot earshot`,
  fish: `function __earshot
  set -l current (commandline -ct)
  earshot completion --for -- (commandline -opc)[2..] "$current" 2>/dev/null; or __fish_complete_path "$current"
end
complete -c earshot -f -a '(__earshot)'`,
}

/** The choices, by the name of an argument or of an option's value. */
const CHOICES: Record<string, readonly string[]> = {
  kind: KIND_NAMES,
  priority: PRIORITIES,
  client: CLIENT_NAMES,
  shell: Object.keys(SCRIPTS),
}
const MEMBER_ARGUMENTS = ["name", "names", "to", "a", "b"]

export function scriptFor(shell = ""): string {
  const script = SCRIPTS[shell.toLowerCase()]
  if (script) return script
  throw new EarshotError(
    "usage",
    `${shell ? `${quoted(shell)} is no shell that earshot knows` : "name a shell"}: ${listed(Object.keys(SCRIPTS), "or")}.`,
    'For bash, put eval "$(earshot completion bash)" into ~/.bashrc.',
  )
}

/** The completions of the last word. */
export async function completionsOf(cli: Invocation, earshot: Command, words: readonly string[]): Promise<string[]> {
  const prefix = words.at(-1) ?? ""
  let [command, position] = [earshot, 0]
  let pendingValue: string | undefined
  for (const word of words.slice(0, -1)) {
    const inner = position === 0 && command.commands.find((one) => one.name() === word)
    if (pendingValue !== undefined) pendingValue = undefined
    else if (word.startsWith("-"))
      pendingValue = /<(\w+)/.exec(command.options.find(({ long }) => long === word)?.flags ?? "")?.[1]
    else if (inner) command = inner
    else position++
  }
  const help = command.createHelp()
  let all: readonly string[]
  if (pendingValue === undefined && prefix.startsWith("-"))
    all = help.visibleOptions(command).flatMap(({ long }) => long ?? [])
  else if (pendingValue === undefined && command.commands.length > 0)
    all = help.visibleCommands(command).map((one) => one.name())
  else all = await valuesOf(cli, pendingValue ?? command.registeredArguments[position]?.name() ?? "")
  return all.filter((word) => word.toLowerCase().startsWith(prefix.toLowerCase()))
}

async function valuesOf(cli: Invocation, what: string): Promise<readonly string[]> {
  if (!MEMBER_ARGUMENTS.includes(what)) return CHOICES[what] ?? []
  try {
    // Completion must be quick, and must not start a hub.
    const options = { isBestEffort: true, signal: AbortSignal.timeout(1000) }
    const { members } = await cli.call("status", {}, options)
    const rooms = what === "name" ? [] : (await cli.call("rooms", {}, options)).rooms
    return [...members.filter(({ state }) => state !== "retired"), ...rooms].map(({ name }) => name)
  } catch {
    return []
  }
}
