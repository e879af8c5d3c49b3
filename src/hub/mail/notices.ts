import { KINDS, type Kind, type Mode, type Priority } from "../../contract/kinds.js"
import type { Ref } from "../../contract/message.js"
import type { WriteContext } from "../team/context.js"
import type { Room } from "../team/rooms.js"
import { type ChainLink, SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import type { Recipient, Recorded } from "./draft.js"
import { linkOf, type StoredMessage } from "./messages.js"
import { plainText, type QuotingText } from "./quotes.js"
import { recordMessage } from "./record.js"

export interface Notice {
  to: readonly Teammate[]
  /** For a line that the hub sends in a member's name. */
  from?: Teammate
  kind: Kind
  /** One line that says what happened. It names a message by id, and repeats a member's words only as a quote. */
  text: string | QuotingText
  about?: StoredMessage
  /** For a notice about something other than a message. */
  ref?: Ref
  parties?: number[]
  /** For an answer to a post, which stays in the room. */
  room?: Room
  mode?: Mode
  priority?: Priority
  /** The notice's place in a chain, and the recipients that the chain limit keeps it from waking. */
  chain?: { link: ChainLink; held: readonly Teammate[] }
}

/** Sends a system message. It skips the stages, so that no rule can keep it from its recipients. */
export function sendNotice(
  context: WriteContext,
  { to, from = SYSTEM_MEMBER, kind, text, about, ref, parties, mode, priority, chain, room }: Notice,
): Promise<Recorded> {
  const defaults = KINDS[kind]
  const recipient = (member: Teammate): Recipient => {
    const isInStoppedChain = chain?.held.includes(member) ?? false
    return { member, mode: isInStoppedChain ? "quiet" : (mode ?? defaults.mode), copied: false, isInStoppedChain }
  }
  return recordMessage(context, {
    sender: from,
    via: "hub",
    kind,
    priority: priority ?? defaults.priority,
    content: {
      subject: null,
      text: plainText(text),
      data: null,
      ref: about && !room ? { type: "message", value: about.id } : (ref ?? null),
      parties,
      quotes: typeof text === "string" ? [] : text.quotes,
    },
    tags: new Set(),
    retain: false,
    audience: room ? [room.name] : to.map(({ id }) => id),
    room,
    recipients: new Map(to.map((member) => [member.id, recipient(member)])),
    needsAnswer: defaults.needsAnswer ?? false,
    deadline: null,
    thread: about?.thread ?? null,
    replyTo: (room && about?.id) ?? null,
    replaces: null,
    // A notice about a message continues its chain, so that a loop through notices is counted too.
    link: about ? { ...linkOf(about), message: about.seq } : (chain?.link ?? null),
    refSeq: about?.seq ?? null,
  })
}
