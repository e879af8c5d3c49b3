import type { Command } from "commander"
import { CLIENT_NAMES } from "../../contract/client-names.js"
import { describeChanges, describeRemoved, describeWorktree } from "../../contract/wording/worktree.js"
import type { Worktree } from "../../contract/worktree.js"
import { counted, listed, printable } from "../../core/text.js"
import type { CreateOptions } from "../actions/create-worktree.js"
import { asDuration, setAction, subcommand } from "../helpers/command.js"
import { style } from "../helpers/terminal.js"
import { table } from "../views/table.js"

export function addWorktreeCommands(earshot: Command): void {
  const worktree = earshot
    .command("worktree")
    .description("start an agent in a worktree of its own: create, status, list and remove")
    .usage("<command>")

  const create = worktree
    .command("create <name>")
    .description("make a branch, a worktree and a member, and start its program in tmux")
    .argument("[args...]", "for the client, after --")
    .option("--branch <branch>", "a new branch, or one that exists (default: a new one named after NAME)")
    .option("--prompt <text>", "its first message")
    .option("--file <path>", "read the prompt from a file, or from standard input for -")
    .option("--agent <client>", `start ${listed(CLIENT_NAMES, "or", Infinity)}`)
    .option("--command <line>", "start this instead, or the one with this name under worktrees.commands")
    .option("--role <role>", "it is given this role's instructions (default: correspondent, or worker for a lead)")
    .option("--base <commit>", "start from this branch, tag or commit (default: HEAD)")
    .option(
      "--timeout <duration>",
      "how long to wait for the prompt to arrive (default: 40s, or 5s for a command)",
      asDuration,
    )
  setAction<[string, string[]], CreateOptions>(create, async (cli, [name, args], options) =>
    (await import("../actions/create-worktree.js")).createWorktree(cli, name, args, options),
  )

  const status = subcommand(worktree, "status <name>", "its branch, uncommitted files, agent and reports")
  setAction<[string]>(status, (cli, [name]) => cli.callAndShow("worktree", { name }, inLines(describeWorktree)))

  const list = subcommand(worktree, "list", "the worktrees that earshot has made")
  setAction(list, (cli) => cli.callAndShow("worktrees", {}, viewWorktrees))

  const remove = worktree
    .command("remove <name>")
    .description("stop its program, remove it and retire its member; reports and an unmerged branch stay")
    .option("--force", "destroy unsaved work and ignored files too")
  setAction<[string], { force?: boolean }>(remove, (cli, [name], { force }) =>
    cli.callAndShow("removeWorktree", { name, force }, inLines(describeRemoved)),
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
