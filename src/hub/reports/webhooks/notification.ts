import type { Message } from "../../../contract/message.js"
import { formatBody, formatOptions } from "../../../contract/wording/frame.js"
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

/** `options` are lines that follow the text, and are kept when it is cut. `id` is the message that has the rest. */
type Described = Notification & { options?: string; id?: string }

export function toNotification(team: string, disclosure: Disclosure): Notification {
  const { title, text, options = "", advice, id, isUrgent } = describe(disclosure)
  const whole = linesOf(text).join("\n")
  const room = MAX_TEXT_LENGTH - options.length
  const isCut = whole.length > room
  return {
    title: `${oneLine(team, 60)}: ${title}`,
    text: ((isCut ? `${truncate(whole, room - 1)}…` : whole) + options).toWellFormed(),
    advice: isCut && id ? `earshot show ${id} has all of it. ${advice}` : advice,
    isUrgent,
  }
}

function describe({ type, data }: Disclosure): Described {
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
    ...(message ? describeMessage(message) : { text: summary }),
    advice: command ? `Try: ${command}` : message ? `earshot reply ${id} TEXT answers it.` : "earshot status has it.",
    isUrgent: ["stall", "permission"].includes(kind) || message?.priority === "high" || message?.priority === "urgent",
  }
}

function describeMessage(message: Message): Pick<Described, "id" | "text" | "options"> {
  // What the hub attaches to a message that it posts is for programs.
  const words = message.via === "hub" ? { ...message, data: null, ref: null, tags: [] } : message
  const lines = formatOptions(message)
  const longest = Math.floor(MAX_TEXT_LENGTH / 2 / lines.length) - 1
  const options = lines.map((line) => `\n${oneLine(line, longest)}`).join("")
  return { id: message.id, text: formatBody({ ...words, options: [] }), options }
}
