import { enclosingSession } from "../../agent/sdk/caller-location.js"
import type { Delivery, Message, Page, ShownMessage } from "../../contract/message.js"
import { areNumbered } from "../../contract/options.js"
import { describeStandIns, formatBody } from "../../contract/wording/frame.js"
import { describeHuman } from "../../contract/wording/sender.js"
import { formatAge } from "../../core/duration.js"
import { counted, linesOf, listed, oneLine } from "../../core/text.js"
import { style } from "../helpers/terminal.js"
import { table } from "./table.js"
import { clockTime, deadlineTime } from "./time.js"

/** Puts a bar before every line of a member's text, so that no line can pass for a heading. */
export function quotedLines(text: string): string[] {
  return linesOf(text).map((line) => `${style.dim("│")} ${line}`.trimEnd())
}

export function viewMessage(message: Message, { remark = "" } = {}): string {
  const { id, note, snapshot, options, request } = message
  const footnotes = [
    note && oneLine(note),
    snapshot?.kept && `earshot open ${id} prints the file (${counted(snapshot.size, "byte")}).`,
    options &&
      (request?.state === "open" || request?.state === "timed_out") &&
      `To choose: earshot reply ${id} ${areNumbered(options) ? "NUMBER" : "--choice OPTION"}`,
  ]
  return [
    headingOf(message) + (remark && style.dim(` · ${remark}`)),
    ...quotedLines(formatBody(message)),
    ...footnotes.flatMap((line) => (line ? style.dim(line) : [])),
  ].join("\n")
}

function headingOf(message: Message): string {
  const { id, from, to, kind, priority, replyTo, replaces, attempt = 1 } = message
  const facts = [
    // A person knows what they sent, but an agent that looks through its mail must be told.
    enclosingSession(process.env) && describeHuman(message),
    kind !== "message" && kind,
    priority !== "normal" && (priority === "low" ? priority : style.red(priority)),
    describeStandIns(message),
    message.routing?.final && `for ${listed(message.routing.responders, "and", 4) || "nobody"}`,
    replyTo && `re ${replyTo}`,
    replaces && `replaces ${replaces}`,
    message.withdrawn && style.red("withdrawn"),
    attempt > 1 && `attempt ${attempt}`,
    describeRequest(message),
    style.dim(formatAge(message.sentAt, Date.now())),
  ]
  return `${style.dim(id)}  ${style.bold(from)} → ${listed(to, "and", 4)}  ${facts.filter(Boolean).join(style.dim(" · "))}`
}

function describeRequest({ request }: Message): string | null {
  if (!request || request.state === "withdrawn") return null
  if (request.state === "answered") return style.green("answered")
  if (request.state === "timed_out") return style.red("timed out")
  return style.yellow(request.deadline ? `answer due by ${deadlineTime(request.deadline)}` : "needs an answer")
}

export function viewMessages(messages: readonly Message[]): string {
  return messages.map((message) => viewMessage(message)).join("\n\n")
}

/** Prints the oldest first even if the page is newest first, so that the newest is next to the prompt. */
export function viewPage({ messages, next }: Page, ifNone: string, { isNewestFirst = false } = {}): string {
  if (messages.length === 0) return ifNone
  const rest = next ? [style.dim(`There are ${isNewestFirst ? "older ones" : "more"}: add --cursor ${next}`)] : []
  const parts = isNewestFirst ? [...rest, viewMessages(messages.toReversed())] : [viewMessages(messages), ...rest]
  return parts.join("\n\n")
}

export function viewShownMessage(message: ShownMessage): string {
  const { from, via, sentAt, thread, id, retained } = message
  const facts = `Sent by ${from} via ${via} at ${clockTime(sentAt, { seconds: true })}${thread === id ? "" : `, in thread ${thread}`}.`
  const deliveries = table(
    message.deliveries.map((delivery) => [`  ${delivery.to}`, style.dim(delivery.mode), describeState(delivery)]),
  )
  return [viewMessage(message), "", facts + (retained ? " Marked for keeping." : ""), ...deliveries].join("\n")
}

function describeState({ state, attempts = 0 }: Delivery): string {
  const handed = `handed over ${attempts === 1 ? "once" : counted(attempts, "time")}`
  switch (state) {
    case "queued":
      return attempts === 0 ? "queued, never delivered" : `queued again: ${handed}, but not confirmed`
    case "delivered":
      return "delivered, not confirmed yet"
    case "withdrawn":
      return attempts === 0 ? "withdrawn before it was delivered" : `withdrawn after it was ${handed}`
    case "set_aside":
      return style.red(`set aside: ${handed}, and never confirmed`)
    default:
      return style.green(state)
  }
}

export function viewWithdrawal({ id, from, deliveries }: ShownMessage): string {
  if (from === "earshot") return `${id} is dismissed.`
  const readers = deliveries.filter(({ state, attempts }) => state !== "withdrawn" || attempts).map(({ to }) => to)
  return `${id} is withdrawn. ${readers.length > 0 ? `${listed(readers)} had been given it, and will be told.` : "Nobody had read it."}`
}
