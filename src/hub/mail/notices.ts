import { KINDS, type Kind, type Mode, type Priority } from "../../contract/kinds.js"
import type { Ref } from "../../contract/message.js"
import type { WriteContext } from "../team/context.js"
import type { Room } from "../team/rooms.js"
import { type ChainLink, SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import type { Recorded } from "./draft.js"
import { linkOf, type StoredMessage } from "./messages.js"
import { plainText, type QuotingText } from "./quotes.js"
import { recordMessage } from "./record.js"

export interface Notice {
  to: readonly Teammate[]
  /** For a line that the hub words in a member's name. */
  from?: Teammate
  kind: Kind
  /** One line that says what happened. It names a message by id, and repeats a member's words only as a quote. */
  text: string | QuotingText
  about?: StoredMessage
  /** For one that is about something other than a message. */
  ref?: Ref
  parties?: number[]
  /** For an answer to a post, which stays in the room. */
  room?: Room
  mode?: Mode
  priority?: Priority
  /** Its place in a chain, and whom the chain limit keeps it from waking. */
  chain?: { link: ChainLink; held: readonly Teammate[] }
}

/** A message from the hub itself. It skips the stages, so that no rule can keep it from its recipients. */
export function sendNotice(
  context: WriteContext,
  { to, from = SYSTEM_MEMBER, kind, text, about, ref, parties, mode, priority, chain, room }: Notice,
): Promise<Recorded> {
  const defaults = KINDS[kind]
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
    recipients: new Map(
      to.map((member) => {
        const isInStoppedChain = chain?.held.includes(member) ?? false
        return [
          member.id,
          { member, mode: isInStoppedChain ? "quiet" : (mode ?? defaults.mode), copied: false, isInStoppedChain },
        ]
      }),
    ),
    needsAnswer: defaults.needsAnswer ?? false,
    deadline: null,
    thread: about?.thread ?? null,
    replyTo: (room && about?.id) ?? null,
    replaces: null,
    // So that a loop through the hub's notices is counted too.
    link: about ? { ...linkOf(about), message: about.seq } : (chain?.link ?? null),
    refSeq: about?.seq ?? null,
  })
}
