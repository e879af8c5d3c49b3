import { formatBody } from "../../../contract/wording/frame.js"
import { linesOf, listed, oneLine, truncate } from "../../../core/text.js"
import type { Disclosure } from "./disclosure.js"

/** Fits Discord's 2,000 characters, and in any script ntfy's 4,096 bytes. */
const MAX_TEXT_LENGTH = 1000

/** A call as a person reads it, for the services that show one. */
export interface Notification {
  title: string
  /** Untrusted text, which each format must escape. */
  text: string
  /** The command that deals with it. */
  advice: string
  isUrgent: boolean
}

export function toNotification(team: string, disclosure: Disclosure): Notification {
  const { title, text, ...rest } = describe(disclosure)
  const whole = linesOf(text).join("\n")
  return {
    title: `${oneLine(team, 60)}: ${title}`,
    text: (whole.length > MAX_TEXT_LENGTH ? `${truncate(whole, MAX_TEXT_LENGTH - 1)}…` : whole).toWellFormed(),
    ...rest,
  }
}

function describe({ type, data }: Disclosure): Notification {
  if (type === "say") {
    const { id, from, message } = data
    return { title: `${from} says`, text: message.text, advice: `earshot show ${id} has it.`, isUrgent: false }
  }
  if (type !== "needs_you") {
    const { id, title, owner, result, closedBy } = data
    const who = closedBy ? `closed by ${closedBy}` : owner
    const outcome = `${id} ${type === "task_done" ? "is done" : "has failed"}${who ? ` (${who})` : ""}`
    const text = [oneLine(title, 200), result].filter(Boolean).join("\n\n")
    return { title: outcome, text, advice: `earshot task show ${id} has it.`, isUrgent: false }
  }
  const { id, kind, from, summary, members = [], command, message } = data
  const stalled = members.length > 0 && `${listed(members, "and", 3)} ${members.length > 1 ? "are" : "is"} stalled`
  return {
    title: stalled || `${kind.replace("_", " ")} from ${from}`,
    text: message && message.via !== "hub" ? formatBody(message) : (message?.text ?? summary),
    advice: command ? `Try: ${command}` : message ? `earshot reply ${id} TEXT answers it.` : "earshot status has it.",
    isUrgent: ["stall", "permission"].includes(kind) || message?.priority === "high" || message?.priority === "urgent",
  }
}
