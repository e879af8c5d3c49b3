import { oneLine } from "../../core/text.js"
import { joinTexts, type QuotingText, quoting } from "../mail/quotes.js"
import type { Context } from "../team/context.js"
import { describeBlock, quoteField, sourcesOf } from "./authorship.js"
import { howToFinish } from "./how-to-finish.js"
import type { TaskMessage } from "./notify.js"
import { formatTaskId, type StoredTask } from "./tasks.js"

// The messages that carry a task's request to its owner.

const MAX_INLINE_LENGTH = 400

type Body = Pick<TaskMessage, "text" | "data" | "dataQuotes">

/** Null if no other active member assigned the task, so that the message would have no sender. */
export function assignmentMessage(
  context: Context,
  task: StoredTask,
  code: QuotingText | null = null,
): TaskMessage | null {
  const { roster } = context
  const { assignment, owner, reviews, priority } = task
  if (owner === null || !assignment || assignment.by === owner || roster.get(assignment.by).retired) return null
  const what = reviews === null ? "Task" : `A review of ${formatTaskId(reviews)}, task`
  const why = assignment.insteadOf ? `, since ${roster.get(assignment.insteadOf).name} is resting` : ""
  const how = howToFinish(context, task, roster.get(owner))
  const lines = [code, task.block ? describeBlock(task) : how].filter((line) => line !== null)
  const more = lines.length > 0 ? joinTexts(lines, "\n") : null
  const body = withRequest(task, `${what} ${formatTaskId(task)} is yours${why}`, more)
  return { from: roster.get(assignment.by), to: [roster.get(owner)], kind: "message", priority, ...body }
}

/** A request that doesn't fit on one line is attached whole, as data. `more` follows on a line of its own. */
export function withRequest(task: StoredTask, opening: string, more: QuotingText | null): Body {
  const { title, text } = task
  const isInline = text !== title && text.length <= MAX_INLINE_LENGTH && !text.trim().includes("\n")
  const line = isInline
    ? quoting`${opening}: ${quoteField(task, "title", title.replace(/\.$/, ""))}. ${quoteField(task, "text", oneLine(text))}`
    : quoting`${opening}: ${quoteField(task, "title", title)}`
  const body = { text: more ? joinTexts([line, more], "\n") : line }
  if (isInline || text === title) return body
  return { ...body, data: { request: text }, dataQuotes: [{ of: sourcesOf(task, "text"), path: ["data", "request"] }] }
}
