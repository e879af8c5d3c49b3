import type { Command } from "commander"
import type { Input } from "../../contract/operations.js"
import { formatDuration } from "../../core/duration.js"
import { parseJson } from "../../core/json.js"
import { asDuration, collect, setAction, subcommand } from "../helpers/command.js"
import { textFrom } from "../helpers/input-file.js"
import { EXIT } from "../helpers/invocation.js"
import { viewBoard, viewChangedTask, viewWholeTask } from "../views/task.js"

type WithFile<Options> = Options & { file?: string }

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

export function addTaskCommands(earshot: Command): void {
  const task = subcommand(earshot, "task", "the task board: add, claim, progress, done, list and more")
  task.usage("<command>")

  const add = withFields(subcommand(task, "add <title>", "add a task"))
    .option("--reviews <id>", "it is a review of this task, and ends with a verdict")
    .option("--key <key>", "makes it safe to repeat: the same key adds once")
  setAction<[string], WithFile<Input<"addTask">>>(add, async (cli, [title], { text, file, ...fields }) =>
    cli.callAndShow("addTask", { ...fields, title, text: await textFrom(text, file) }, viewChangedTask),
  )

  const list = subcommand(task, "list", "every unfinished task, and the latest finished ones")
    .option("--owner <name>", "only this member's")
    .option("--state <state>", "only those in this state")
  setAction<[], Input<"tasks">>(list, (cli, _, filter) => cli.callAndShow("tasks", filter, viewBoard))

  const show = subcommand(task, "show <id>", "one task, with its notes and result")
  setAction<[string]>(show, (cli, [id]) => cli.callAndShow("task", { id }, viewWholeTask))

  const wait = subcommand(
    task,
    "wait <ids...>",
    "block until tasks are done; exit status 1 if one fails or is cancelled",
  )
  wait.option("--timeout <duration>", "give up after this, with exit status 3", asDuration)
  setAction<[string[]], { timeout?: number }>(wait, async (cli, [ids], { timeout }) => {
    const { tasks } = await cli.call("awaitTasks", { ids, wait: timeout ?? true })
    // The hub adds a note to a task of the caller's own whose check has failed.
    const notes = tasks.flatMap(({ id, notes = [] }) => notes.map((note) => `${id}: ${note}`))
    const hasFailed = notes.length > 0 || tasks.some(({ state }) => state === "failed" || state === "cancelled")
    const isInVain = !hasFailed && tasks.some(({ state }) => state !== "done")
    if (isInVain) notes.push(`Not finished after ${formatDuration(timeout ?? 0)}.`)
    await cli.show({ tasks }, () => [...tasks.map((one) => viewBoard({ tasks: [one] })), ...notes].join("\n"))
    return hasFailed ? EXIT.failed : isInVain ? EXIT.inVain : EXIT.done
  })

  const claim = subcommand(task, "claim [id]", "start on a task; with no id, on the next one for you")
  setAction<[string?]>(claim, async (cli, [id]) =>
    cli.show(await (id === undefined ? cli.call("claimNextTask", {}) : cli.call("claimTask", { id })), viewWholeTask),
  )

  const progress = withFile(subcommand(task, "progress <id> [text]", "add a note, which wakes nobody"), "note")
  setAction<[string, string?], WithFile<object>>(progress, async (cli, [id, text], { file }) =>
    cli.callAndShow("progressTask", { id, text: (await textFrom(text, file)) ?? "" }, viewChangedTask),
  )

  const done = withFile(subcommand(task, "done <id>", "finish a task"), "result")
    .option("--result <text>", "what came of it; it must have one")
    .option("--data <json>", "the structured part of the result")
    .option("--failed", "it didn't work out")
    .option("--verdict <verdict>", "for a review: approved or needs_iteration")
  setAction<[string], WithFile<Input<"finishTask">>>(done, async (cli, [id], { file, ...options }) => {
    const result = await textFrom(options.result, file)
    const data = typeof options.data === "string" ? parseJson(options.data, "the data") : undefined
    await cli.callAndShow("finishTask", { ...options, id, result, data }, viewChangedTask)
  })

  const block = subcommand(task, "block <id>", "say that a task can't go on")
    .requiredOption("--why <text>", "what is in the way")
    .option("--affects <names>", "whom to alert, besides the owners of later tasks")
  setAction<[string], Input<"blockTask">>(block, (cli, [id], options) =>
    cli.callAndShow("blockTask", { ...options, id }, viewChangedTask),
  )

  const unblock = subcommand(task, "unblock <id>", "say that it can go on again")
  setAction<[string]>(unblock, (cli, [id]) => cli.callAndShow("unblockTask", { id }, viewChangedTask))

  const handoff = withFile(subcommand(task, "handoff <id> <to> [text]", "pass a task on"), "text")
    .option("--evidence <text>", "what shows that your part is done")
    .option("--primer <text>", "context for whoever takes over")
  setAction<[string, string, string?], WithFile<object>>(handoff, async (cli, [id, to, text], { file, ...options }) =>
    cli.callAndShow("handOffTask", { ...options, id, to, text: (await textFrom(text, file)) ?? "" }, viewChangedTask),
  )

  const edit = subcommand(
    task,
    "edit <id>",
    "change or reassign a task; an empty --owner, --after or --intent clears it",
  )
  withFields(edit)
    .option("--title <title>", "a new title")
    .option("--was <json>", "the task as you read it; refuses to overwrite what has changed since")
  setAction<[string], WithFile<Input<"editTask">>>(edit, async (cli, [id], { text, file, ...fields }) => {
    const was = typeof fields.was === "string" ? (parseJson(fields.was, "--was") as object) : undefined
    await cli.callAndShow("editTask", { ...fields, id, was, text: await textFrom(text, file) }, viewChangedTask)
  })

  const cancel = subcommand(task, "cancel <id>", "end a task; those after it wait only for what it waited for")
  setAction<[string]>(cancel, (cli, [id]) => cli.callAndShow("cancelTask", { id }, viewChangedTask))
}
