import { oneLine } from "../../core/text.js"
import { joined, type Wording, worded } from "../mail/quotes.js"
import type { Context } from "../team/context.js"
import { blockerOf, quoteField, sourcesOf } from "./authorship.js"
import type { Letter } from "./notify.js"
import { idOf, type StoredTask } from "./tasks.js"

// The messages that carry a task's request to its owner.

const LONGEST_INLINE_REQUEST = 400

type Body = Pick<Letter, "text" | "data" | "dataQuotes">

/** Null if there is no other member to send it from. */
export function assignmentOf({ roster }: Context, task: StoredTask): Letter | null {
  const { assignment, owner, reviews, priority } = task
  if (owner === null || !assignment || assignment.by === owner || roster.get(assignment.by).retired) return null
  const what = reviews === null ? "Task" : `A review of ${idOf(reviews)}, task`
  const why = assignment.insteadOf ? `, since ${roster.get(assignment.insteadOf).name} is resting` : ""
  const body = withRequest(task, `${what} ${idOf(task)} is yours${why}`, task.block && describeBlock(task))
  return { from: roster.get(assignment.by), to: [roster.get(owner)], kind: "message", priority, ...body }
}

export function describeBlock(task: StoredTask): Wording {
  return worded`It is blocked: ${blockerOf(task)}`
}

/** A request that doesn't fit on one line goes along whole, as data. `more` follows on a line of its own. */
export function withRequest(task: StoredTask, opening: string, more: Wording | null): Body {
  const { title, text } = task
  const isInline = text !== title && text.length <= LONGEST_INLINE_REQUEST && !text.trim().includes("\n")
  const line = isInline
    ? worded`${opening}: ${quoteField(task, "title", title.replace(/\.$/, ""))}. ${quoteField(task, "text", oneLine(text))}`
    : worded`${opening}: ${quoteField(task, "title", title)}`
  const body = { text: more ? joined([line, more], "\n") : line }
  if (isInline || text === title) return body
  return { ...body, data: { request: text }, dataQuotes: [{ of: sourcesOf(task, "text"), path: ["data", "request"] }] }
}
