import type { Command } from "commander"
import type { Input } from "../../contract/operations.js"
import { parseJson } from "../../core/json.js"
import { collect, setAction } from "../helpers/command.js"
import { textFrom } from "../helpers/input-file.js"
import { viewBoard, viewChangedTask, viewWholeTask } from "../views/task.js"

type Fields = Omit<Input<"addTask">, "title" | "key"> & { file?: string; title?: string; key?: string }

function withFields(command: Command): Command {
  return withFile(command, "request")
    .option("--text <request>", "the original request (default: the title)")
    .option("--owner <name>", "who is to do it; it is woken when the task can start")
    .option("--after <id>", "a task that must be done first; may be repeated", collect)
    .option("--priority <priority>", "low, normal, high or urgent")
    .option("--complexity <complexity>", "low, medium, high or critical")
    .option("--intent <word>", "what sort of work it is, as in deploy")
}

function withFile(command: Command, what: string): Command {
  return command.option("--file <path>", `read the ${what} from a file, or from standard input for -`)
}

async function fieldsOf({ text, file, owner, after, priority, complexity, intent }: Fields) {
  return { text: await textFrom(text, file), owner, after, priority, complexity, intent }
}

export function addTaskCommands(earshot: Command): void {
  const task = earshot
    .command("task")
    .description("the task board: add, claim, progress, done, list and more")
    .usage("<command>")
  const subcommand = (name: string, description: string) => task.command(name).description(description)

  const add = withFields(subcommand("add <title>", "add a task"))
    .option("--reviews <id>", "it is a review of this task, and ends with a verdict")
    .option("--key <key>", "makes it safe to repeat: the same key adds once")
  setAction<[string], Fields>(add, async (cli, [title], options) =>
    cli.show(
      await cli.call("addTask", { title, ...(await fieldsOf(options)), reviews: options.reviews, key: options.key }),
      viewChangedTask,
    ),
  )

  const list = subcommand("list", "every unfinished task, and the latest finished ones")
    .option("--owner <name>", "only this member's")
    .option("--state <state>", "only those in this state")
  setAction<[], Input<"tasks">>(list, async (cli, _, { owner, state }) =>
    cli.show(await cli.call("tasks", { owner, state }), viewBoard),
  )

  setAction<[string]>(subcommand("show <id>", "one task, with its notes and result"), async (cli, [id]) =>
    cli.show(await cli.call("task", { id }), viewWholeTask),
  )

  setAction<[string?]>(
    subcommand("claim [id]", "start on a task; with no id, on the next one for you"),
    async (cli, [id]) =>
      cli.show(await (id === undefined ? cli.call("claimNextTask", {}) : cli.call("claimTask", { id })), viewWholeTask),
  )

  setAction<[string, string?], { file?: string }>(
    withFile(subcommand("progress <id> [text]", "add a note, which wakes nobody"), "note"),
    async (cli, [id, text], { file }) =>
      cli.show(await cli.call("progressTask", { id, text: (await textFrom(text, file)) ?? "" }), viewChangedTask),
  )

  const done = withFile(subcommand("done <id>", "finish a task"), "result")
    .option("--result <text>", "what came of it; it must have one")
    .option("--data <json>", "the structured part of the result")
    .option("--failed", "it didn't work out")
    .option("--verdict <verdict>", "for a review: approved or needs_iteration")
  setAction<[string], Pick<Input<"finishTask">, "result" | "failed" | "verdict"> & { file?: string; data?: string }>(
    done,
    async (cli, [id], { result, file, data, failed, verdict }) => {
      const ending = {
        result: await textFrom(result, file),
        data: data === undefined ? undefined : parseJson(data, "the data"),
        failed,
        verdict,
      }
      await cli.show(await cli.call("finishTask", { id, ...ending }), viewChangedTask)
    },
  )

  const block = subcommand("block <id>", "say that a task can't go on")
    .requiredOption("--why <text>", "what is in the way")
    .option("--affects <names>", "whom to alert, besides the owners of later tasks")
  setAction<[string], { why: string; affects?: string }>(block, async (cli, [id], { why, affects }) =>
    cli.show(await cli.call("blockTask", { id, why, affects }), viewChangedTask),
  )

  setAction<[string]>(subcommand("unblock <id>", "say that it can go on again"), async (cli, [id]) =>
    cli.show(await cli.call("unblockTask", { id }), viewChangedTask),
  )

  const handoff = withFile(subcommand("handoff <id> <to> [text]", "pass a task on"), "text")
    .option("--evidence <text>", "what shows that your part is done")
    .option("--primer <text>", "context for whoever takes over")
  setAction<[string, string, string?], { file?: string; evidence?: string; primer?: string }>(
    handoff,
    async (cli, [id, to, text], { file, evidence, primer }) =>
      cli.show(
        await cli.call("handOffTask", { id, to, text: (await textFrom(text, file)) ?? "", evidence, primer }),
        viewChangedTask,
      ),
  )

  const edit = withFields(
    subcommand("edit <id>", "change or reassign a task; an empty --owner or --after clears it"),
  ).option("--title <title>", "a new title")
  setAction<[string], Fields>(edit, async (cli, [id], options) =>
    cli.show(await cli.call("editTask", { id, title: options.title, ...(await fieldsOf(options)) }), viewChangedTask),
  )

  setAction<[string]>(
    subcommand("cancel <id>", "end a task; those after it wait only for what it waited for"),
    async (cli, [id]) => cli.show(await cli.call("cancelTask", { id }), viewChangedTask),
  )
}
