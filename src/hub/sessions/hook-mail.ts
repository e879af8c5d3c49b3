import type { Message } from "../../contract/message.js"
import type { Signal } from "../../contract/signal.js"
import { moreMessages } from "../../contract/wording/backlog.js"
import { frameMessages } from "../../contract/wording/frame.js"
import { mailHeading } from "../../contract/wording/sender.js"
import { PAGE_SIZE } from "../../core/limits.js"
import { frameFirstMessage } from "../../shared/clients/first-message.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { takeVoiceUpdate } from "../character/voice-updates.js"
import { acknowledge, leaseMessages } from "../mail/leases.js"
import { findPending } from "../mail/queue.js"
import { hasWakeMail, takeMail, viewPending } from "../mail/take.js"
import type { WriteCall } from "../team/context.js"
import type { Session } from "../team/sessions.js"
import { textLimitFor } from "../team/text-limits.js"
import { greetingFor } from "./greeting.js"

// The greeting and the mail that a hook adds to its agent's context.

/** A hook on another machine sends only a part of a signal. */
export type HookSignal = Pick<Signal, "event"> & Partial<Signal>

/** A hook's call, with the session's member as the speaker. */
export interface Hook {
  call: WriteCall
  session: Session
  signal: HookSignal
  reader: string
}

export interface HookOutput {
  text: string
  messages: Message[]
  isStale?: boolean
}

export const NOTHING: HookOutput = { text: "", messages: [] }

/** Room for the longest heading that a message can have. */
const MIN_BYTES_FOR_MAIL = 3500

/** The message that a client was started for. Unless the prompt or this hook brings it, it stays ordinary mail. */
export async function deliverFirstMessage({ call, session, signal: { first }, reader }: Hook): Promise<HookOutput> {
  const { tx, speaker } = call
  const row = first && (await findPending(tx, speaker.id, first.id))
  if (!row) return NOTHING
  if (first.isIncluded) {
    await acknowledge(call, speaker, [row.id])
    return NOTHING
  }
  if (ADAPTERS[session.client].firstMessageVia !== "hook" || row.lease_until !== null) return NOTHING
  const messages = await viewPending(call, [row])
  const text = messages.map(frameFirstMessage).join("")
  if (!text) return NOTHING
  await leaseMessages(call, [row], reader)
  return { text, messages }
}

export async function introduction(call: WriteCall): Promise<string> {
  return `${await greetingFor(call, call.speaker)}\n${await takeVoiceUpdate(call, call.speaker, { isNewContext: true })}`.trimEnd()
}

/** The greeting or a change of voice, if one is due, and as much mail as fits beside it. */
export async function deliverMail(
  { call, session, reader }: Hook,
  { skipLowPriority }: { skipLowPriority: boolean },
): Promise<HookOutput> {
  const greeting = await (session.isGreeted
    ? takeVoiceUpdate(call, call.speaker, { isNewContext: false })
    : introduction(call))
  const textLimit = textLimitFor(call, call.speaker, greeting)
  if (textLimit.bytes !== undefined && textLimit.bytes < MIN_BYTES_FOR_MAIL) {
    const hasMail = await hasWakeMail(call, call.speaker, reader)
    return { text: hasMail ? `${greeting}\n(You have mail: call msg_read.)` : greeting, messages: [] }
  }
  const { messages, more } = await takeMail(call, { limit: PAGE_SIZE, reader, textLimit, skipLowPriority })
  const frameOptions = { budget: textLimit.characters, limit: textLimit, now: call.tx.now, place: call.place }
  const mail = messages.length > 0 && `${mailHeading(messages)}\n${frameMessages(messages, frameOptions)}`
  const rest = more && `(${moreMessages(more)}: call msg_read.)`
  return { text: [greeting, mail, rest].filter(Boolean).join("\n"), messages }
}
