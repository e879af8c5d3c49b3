import { formatAge } from "../../core/duration.js"
import { listed } from "../../core/text.js"
import type { Task } from "../task.js"
import { checkLines } from "./check.js"
import { describeCode, describeEarlierCode } from "./task-code.js"

// Formats a task, for terminals and models alike.

export function describeState({ state, owner, waitingFor, verdict }: Task): string {
  if (state !== "open") return verdict ?? state
  if (waitingFor.length > 0) return `after ${listed(waitingFor, "and", 3)}`
  return owner ? "assigned" : "open"
}

/** The finished tasks, the one that ended last first. */
export function latestFinishedFirst(tasks: readonly Task[]): Task[] {
  const endOf = ({ finishedAt }: Task) => Date.parse(finishedAt ?? "")
  return tasks
    .filter(({ finishedAt }) => finishedAt)
    .reverse()
    .sort((a, b) => endOf(b) - endOf(a))
}

/** Contains only facts that the hub knows, so it needs no quoting. */
export function taskHeading(task: Task): string {
  const { id, owner, creator, priority, complexity, intent, reviews, revises } = task
  const facts = [
    describeState(task),
    owner ? `owner ${owner}` : "no owner",
    `from ${creator}`,
    priority !== "normal" && `${priority} priority`,
    complexity !== "medium" && `${complexity} complexity`,
    intent && `intent ${JSON.stringify(intent)}`,
    reviews && `reviews ${reviews}`,
    revises && `revises ${revises}`,
  ]
  return `${id} ${facts.filter(Boolean).join(", ")}`
}

/** Everything that members wrote. */
export function taskBody(task: Task, now: number): string {
  const { title, text, progress, blocker, result, data, code, earlierCode = [] } = task
  return [
    title,
    text !== title && text.trimEnd(),
    blocker && `Blocked: ${blocker}`,
    result && `Result: ${result.trimEnd()}`,
    data !== null && `Data: ${JSON.stringify(data)}`,
    ...earlierCode.flatMap(describeEarlierCode),
    ...(code ? describeCode(code) : []),
    ...checkLines(task.check),
    ...progress.map((note) => `${note.from}, ${formatAge(note.at, now)}: ${note.text.trimEnd()}`),
  ]
    .filter(Boolean)
    .join("\n")
}
