import { formatAge, formatDuration } from "../../core/duration.js"
import { linesOf, listed, oneLine, withCommas } from "../../core/text.js"
import { sizeOf, type TextLimit, truncateToSize } from "../../core/text-limit.js"
import type { Message } from "../message.js"
import { areNumbered } from "../options.js"
import type { Place } from "../session.js"
import { describeRef } from "./ref.js"
import { describeSender } from "./sender.js"

// Formats mail for a model's context. The hub's words start at the margin, and every line that a sender wrote is behind
// a bar, so no text can pass for a heading, another message or the user.

const BAR = "| "
const HOW_TO_OPEN = ", msg_history with this id opens its file"

/** Room for the lines before and after the messages. */
const RESERVED_SIZE = 300

/** The reader's size limit, time and place. */
export interface FrameOptions {
  budget: number
  /** The limit that `budget` is a part of, if a client counts bytes or lines too. */
  limit?: TextLimit
  now: number
  place?: Place | null
}

/** Options for the member that the operation `me` returned, when `used` of its limit is spent already. */
export function frameOptionsFor(
  me: { contextLimit: number; textLimit?: TextLimit; place?: Place | null },
  used = 0,
): FrameOptions {
  return { budget: me.contextLimit - used, limit: me.textLimit, now: Date.now(), place: me.place }
}

export function frameMessages(messages: readonly Message[], options: FrameOptions): string {
  return messages
    .map((message) => frameMessage(message, { ...options, budget: options.budget - RESERVED_SIZE }))
    .join("\n")
}

/** The first messages that fit the budget together. The first is always included, truncated if need be. */
export function messagesThatFit(messages: readonly Message[], options: FrameOptions, asJson = false): Message[] {
  let used = 0
  const overflow = messages.findIndex((message, index) => {
    used += sizeOf(`${asJson ? JSON.stringify(message) : frameMessage(message, options)}\n`, options.limit)
    return index > 0 && used > options.budget - RESERVED_SIZE
  })
  return messages.slice(0, overflow < 0 ? undefined : overflow)
}

/** Starts at `offset` in the body, and says how to read on if the rest is too long. `file` follows the body. */
export function frameMessage(message: Message, options: FrameOptions, offset = 0, file?: string): string {
  const { budget, limit } = options
  const heading =
    headingOf(message, options, file !== undefined) +
    (message.note ? `\n(${oneLine(message.note, 400)})` : "") +
    (message.snapshot?.kept && file === undefined ? HOW_TO_OPEN : "")
  const rest = (formatBody(message, options.place) + (file === undefined ? "" : `\n\n${file}`)).slice(offset)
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

function headingOf(message: Message, { now, place }: FrameOptions, withFile: boolean): string {
  const { id, to, kind, priority, replyTo, replaces, attempt = 1 } = message
  const facts = [
    `${kind} from ${describeSender(message, { withFile })} to ${oneLine(to.join(","), 80)}`,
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
export function formatBody(message: Message, reader?: Place | null): string {
  const { subject, text, display, data, ref, tags, via } = message
  return [
    subject && `Subject: ${subject}`,
    text.trimEnd(),
    display && `\n${display.trimEnd()}`,
    ...formatOptions(message),
    data !== null && `Data: ${JSON.stringify(data)}`,
    // A ref that the text has named says nothing new.
    ref && !(via === "hub" && text.includes(ref.value)) && `Ref: ${describeRef(ref, reader)}`,
    tags.length > 0 && `Tags: ${tags.join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n")
}

/** One line for each of a question's options. */
export function formatOptions({ options = [], recommend }: Message): string[] {
  const bullet = areNumbered(options) ? (index: number) => `${index + 1}.` : () => "-"
  return options.map((option, index) => `${bullet(index)} ${option}${option === recommend ? " (recommended)" : ""}`)
}
