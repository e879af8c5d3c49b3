import type { Reservation, Task } from "../../contract/task.js"
import { describeState, latestFinishedFirst, taskBody, taskHeading } from "../../contract/wording/task.js"
import { oneLine, printable } from "../../core/text.js"
import { style, terminalWidth } from "../helpers/terminal.js"
import { quotedLines } from "./message.js"
import { paddedTable, table, widthOf } from "./table.js"
import { clockTime } from "./time.js"

const FINISHED_SHOWN = 10

const STATE_STYLES: Record<Task["state"], (text: string) => string> = {
  open: String,
  active: style.cyan,
  checking: style.cyan,
  blocked: style.red,
  done: style.green,
  failed: style.red,
  cancelled: style.dim,
}

function styledState(task: Task): string {
  return (task.verdict === "needs_iteration" ? style.yellow : STATE_STYLES[task.state])(describeState(task))
}

export function viewChangedTask(task: Task): string {
  const headline = `${style.bold(task.id)}  ${styledState(task)}  ${task.owner ? `${task.owner}  ` : ""}${oneLine(task.title, 70)}`
  return [headline, ...(task.notes ?? []).map(printable)].join("\n")
}

export function viewWholeTask(task: Task): string {
  const body = quotedLines(taskBody(task, Date.now()))
  return [printable(taskHeading(task)).replace(task.id, style.bold(task.id)), ...body].join("\n")
}

export function viewBoard({ tasks }: { tasks: readonly Task[] }): string {
  if (tasks.length === 0) return "No tasks. earshot task add TITLE adds one."
  const older = new Set(latestFinishedFirst(tasks).slice(FINISHED_SHOWN))
  const shown = tasks.filter((task) => !older.has(task))
  const pressing = ({ priority, finishedAt }: Task) =>
    !finishedAt && (priority === "high" || priority === "urgent") ? style.red(priority) : ""
  const starts = paddedTable(
    shown.map((task) => [style.bold(task.id), styledState(task), task.owner ?? "", pressing(task)]),
  )
  const lines = shown.map((task, index) => {
    const start = starts[index] ?? ""
    const news = task.blocker ?? task.result ?? task.progress.at(-1)?.text
    const line = oneLine(news ? `${task.title}: ${news}` : task.title, Math.max(30, terminalWidth() - widthOf(start)))
    return start + line.slice(0, task.title.length) + style.dim(line.slice(task.title.length))
  })
  if (older.size > 0) lines.unshift(style.dim("Earlier finished tasks are left out: add --json."))
  return lines.join("\n")
}

export function viewReservations(result: { reservations: Reservation[]; warnings?: string[] }): string {
  const { reservations, warnings = [] } = result
  const hasSeveralWorktrees =
    new Set(reservations.map(({ worktree }) => worktree)).size >
    new Set(reservations.map(({ repository }) => repository)).size
  const rows = reservations.map(({ holder, pattern, expiresAt, task, worktree, repository }) => [
    style.bold(holder),
    printable(repository ? `${pattern} in ${repository}` : pattern),
    `until ${clockTime(expiresAt)}${task ? `, or the end of ${task}` : ""}`,
    hasSeveralWorktrees ? style.dim(printable(worktree)) : "",
  ])
  const lines = [...table(rows), ...warnings.map((warning) => `${style.yellow("warning:")} ${printable(warning)}`)]
  return lines.join("\n") || "Nothing is reserved."
}
