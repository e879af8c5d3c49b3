import { type Command, Option } from "commander"
import { setAction, subcommand } from "../helpers/command.js"
import { EXIT } from "../helpers/invocation.js"
import { print } from "../helpers/terminal.js"

export function addCompletionCommand(earshot: Command): void {
  const completion = subcommand(earshot, "completion", "print a script that completes commands, options and names")
    .usage("bash|zsh|fish")
    .argument("[shell...]")
    .addOption(new Option("--for", "the arguments are words to complete").hideHelp())
    .addHelpText(
      "after",
      '\nIn ~/.bashrc or ~/.zshrc: eval "$(earshot completion bash)"\nFor fish: earshot completion fish | source',
    )
  setAction<[string[]], { for?: boolean }>(completion, async (cli, [words], options) => {
    const { completionsOf, scriptFor } = await import("../actions/completion.js")
    if (!options.for) return cli.show({ script: scriptFor(words[0]) }, ({ script }) => script)
    const found = await completionsOf(cli, earshot, words)
    return found.length > 0 ? print(found.join("\n")) : EXIT.failed
  })
}
