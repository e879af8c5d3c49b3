import { formatAge, formatDuration } from "../../core/duration.js"
import { linesOf, listed, oneLine, withCommas } from "../../core/text.js"
import { sizeOf, type TextLimit, truncateToSize } from "../../core/text-limit.js"
import type { Message } from "../message.js"
import type { Place } from "../session.js"

// How mail is put into a model's context. The hub's words start at the margin, and every line that a sender wrote is
// behind a bar, so no text can pass for a heading, for another message, or for the user.

const BAR = "| "
const HOW_TO_OPEN = ", msg_history with this id opens its file"

/** Room for the lines before and after the messages. */
const RESERVE = 300

/** Whose context it is for. */
export interface FrameOptions {
  budget: number
  /** The limit that `budget` is a part of, if a client counts bytes or lines too. */
  limit?: TextLimit
  now: number
  place?: Place | null
}

/** For the member that the operation `me` describes, once `used` of its context is taken up. */
export function frameOptionsFor(
  me: { contextLimit: number; textLimit?: TextLimit; place?: Place | null },
  used = 0,
): FrameOptions {
  return { budget: me.contextLimit - used, limit: me.textLimit, now: Date.now(), place: me.place }
}

export function frameMessages(messages: readonly Message[], view: FrameOptions): string {
  return messages.map((message) => frameMessage(message, { ...view, budget: view.budget - RESERVE })).join("\n")
}

/** The first messages that fit together. The first one always does, if need be in part. */
export function messagesThatFit(messages: readonly Message[], view: FrameOptions, asJson = false): Message[] {
  let used = 0
  const overflow = messages.findIndex((message, index) => {
    used += sizeOf(`${asJson ? JSON.stringify(message) : frameMessage(message, view)}\n`, view.limit)
    return index > 0 && used > view.budget - RESERVE
  })
  return messages.slice(0, overflow < 0 ? undefined : overflow)
}

/** A message that is too long says how to read on, from an `offset` into its body. Its `file` follows the body. */
export function frameMessage(message: Message, view: FrameOptions, offset = 0, file?: string): string {
  const { budget, limit } = view
  const heading =
    headingOf(message, view) +
    (message.note ? `\n(${oneLine(message.note, 400)})` : "") +
    (message.snapshot?.kept && file === undefined ? HOW_TO_OPEN : "")
  const rest = (formatBody(message) + (file === undefined ? "" : `\n\n${file}`)).slice(offset)
  const whole = rest.length < budget && `${heading}\n${quoteLines(rest)}`
  if (whole && sizeOf(whole, limit) <= budget) return whole

  const readOn = (shown: number) =>
    `(${withCommas(rest.length - shown)} more characters: msg_history {"id":"${message.id}","offset":${offset + shown}})`
  const room = budget - sizeOf(`${heading}\n\n${readOn(0)}`, limit) - 10
  const part = truncateToSize(rest, room, limit, quoteLines)
  return `${heading}\n${quoteLines(part)}\n${readOn(part.length)}`
}

export function quoteLines(text: string): string {
  return linesOf(text)
    .map((line) => BAR + line)
    .join("\n")
}

function headingOf(message: Message, { now, place }: FrameOptions): string {
  const { id, from, to, kind, priority, replyTo, replaces, attempt = 1 } = message
  const facts = [
    `${kind} from ${from} to ${oneLine(to.join(","), 80)}`,
    describeStandIns(message),
    describePlace(message.place, place),
    formatAge(message.sentAt, now),
    priority !== "normal" && priority,
    replyTo && `re ${replyTo}`,
    replaces && `replaces ${replaces}`,
    message.withdrawn && "withdrawn",
    attempt > 1 && `attempt ${attempt}`,
    describeRequest(message, now),
  ]
  return `[${id}] ${facts.filter(Boolean).join(", ")}`
}

export function describeStandIns({ standIns = [] }: Message): string {
  return listed(
    standIns.map((one) => `${one.name} stands in for ${one.for}`),
    "and",
    3,
  )
}

function describePlace(theirs: Place | undefined, ours: FrameOptions["place"]): string | null {
  if (!theirs || !ours || (theirs.worktree === ours.worktree && theirs.branch === ours.branch)) return null
  const worktree = theirs.worktree !== ours.worktree && `in worktree ${JSON.stringify(oneLine(theirs.worktree, 120))}`
  const branch = theirs.branch !== null && `on branch ${JSON.stringify(oneLine(theirs.branch, 80))}`
  return [worktree, branch].filter(Boolean).join(" ") || null
}

function describeRequest({ request }: Message, now: number): string | null {
  if (!request || request.state === "withdrawn") return null
  if (request.state === "answered") return "already answered"
  if (request.state === "timed_out") return "answer overdue"
  return request.deadline ? `answer due in ${formatDuration(Date.parse(request.deadline) - now)}` : "needs an answer"
}

/** Everything that the sender wrote, as text. */
export function formatBody({ subject, text, display, data, ref, options = [], recommend, tags, via }: Message): string {
  return [
    subject && `Subject: ${subject}`,
    text.trimEnd(),
    display && `\n${display.trimEnd()}`,
    ...options.map((option, index) => `${index + 1}. ${option}${option === recommend ? " (recommended)" : ""}`),
    data !== null && `Data: ${JSON.stringify(data)}`,
    // A ref that the text has named says nothing new.
    ref && !(via === "hub" && text.includes(ref.value)) && `Ref: ${ref.type}:${ref.value}`,
    tags.length > 0 && `Tags: ${tags.join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n")
}
