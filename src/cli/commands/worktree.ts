import type { Command } from "commander"
import { CLIENT_NAMES } from "../../contract/client-names.js"
import type { Input } from "../../contract/operations.js"
import { describeChanges, describeCreated, describeRemoved, describeWorktree } from "../../contract/wording/worktree.js"
import type { Worktree } from "../../contract/worktree.js"
import { counted, listed, printable } from "../../core/text.js"
import { asDuration, setAction } from "../helpers/command.js"
import { textFrom } from "../helpers/input-file.js"
import { style } from "../helpers/terminal.js"
import { table } from "../views/table.js"

type CreateOptions = Pick<Input<"createWorktree">, "prompt" | "agent" | "command" | "role" | "base"> & {
  file?: string
  timeout?: number
}

export function addWorktreeCommands(earshot: Command): void {
  const worktree = earshot
    .command("worktree")
    .description("start an agent in a worktree of its own: create, status, list and remove")
    .usage("<command>")
  const subcommand = (name: string, description: string) => worktree.command(name).description(description)

  const create = subcommand("create <name>", "make a branch, a worktree and a member, and start its program in tmux")
    .option("--prompt <text>", "its first message")
    .option("--file <path>", "read the prompt from a file, or from standard input for -")
    .option("--agent <client>", `start ${listed(CLIENT_NAMES, "or", Infinity)}`)
    .option("--command <line>", "start this instead, or the one with this name under worktrees.commands")
    .option("--role <role>", "it is given this role's instructions (default: correspondent)")
    .option("--base <commit>", "start from this branch, tag or commit (default: HEAD)")
    .option(
      "--timeout <duration>",
      "how long to wait for the prompt to arrive (default: 40s, or 5s for a command)",
      asDuration,
    )
  setAction<[string], CreateOptions>(
    create,
    async (cli, [name], { prompt, file, agent, command, role, base, timeout }) => {
      const wish = { name, prompt: await textFrom(prompt, file), agent, command, role, base, wait: timeout }
      const { withLocalContext: onSendersSide } = await import("../../shared/local/local-context.js")
      const caller = onSendersSide(cli, { cwd: process.cwd(), stateFolder: cli.finder.location?.dir ?? null })
      await cli.show(await caller.call("createWorktree", wish), inLines(describeCreated))
    },
  )

  setAction<[string]>(
    subcommand("status <name>", "its branch, uncommitted files, agent and reports"),
    async (cli, [name]) => cli.show(await cli.call("worktree", { name }), inLines(describeWorktree)),
  )

  setAction(subcommand("list", "the worktrees that earshot has made"), async (cli) =>
    cli.show(await cli.call("worktrees", {}), viewWorktrees),
  )

  const remove = subcommand(
    "remove <name>",
    "stop its program, remove it and retire its member; reports and an unmerged branch stay",
  )
  setAction<[string], { force?: boolean }>(
    remove.option("--force", "destroy unsaved work and ignored files too"),
    async (cli, [name], { force }) =>
      cli.show(await cli.call("removeWorktree", { name, force }), inLines(describeRemoved)),
  )
}

function inLines<Result>(describe: (result: Result) => string[]): (result: Result) => string {
  return (result) => printable(describe(result).join("\n"))
}

function viewWorktrees({ worktrees }: { worktrees: Worktree[] }): string {
  const rows = worktrees.map((worktree) => [
    style.bold(worktree.name),
    worktree.state,
    worktree.program ? `${worktree.program.client ?? "command"}${worktree.program.running ? "" : " (ended)"}` : "",
    counted(worktree.reports, "report"),
    describeChanges(worktree),
    worktree.prompt?.delivered === false ? style.yellow("prompt not delivered") : "",
  ])
  return table(rows).join("\n") || "No worktrees. earshot worktree create NAME makes one."
}
