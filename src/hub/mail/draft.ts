import type { Envelope } from "../../contract/envelope.js"
import type { Kind, Mode, Priority } from "../../contract/kinds.js"
import type { Content, Receipt } from "../../contract/message.js"
import type { Via } from "../../contract/operation.js"
import type { SendContext } from "../team/context.js"
import type { Room } from "../team/rooms.js"
import type { ChainLink, Teammate } from "../team/teammate.js"
import type { StoredDelivery } from "./deliveries.js"
import type { Audience, StoredMessage } from "./messages.js"

export interface Recipient {
  member: Teammate
  mode: Mode
  /** A rule copied this member in, so it isn't asked to answer. */
  copied: boolean
  /** A rule asked for this wake, so discipline doesn't quiet it. */
  isWokenByRule?: boolean
  /** The message would wake this member, but its chain is stopped. */
  isInStoppedChain?: boolean
  /** A line from the hub, shown to this recipient with the message. */
  note?: string
}

/** A message that is ready to be recorded. */
export interface Outgoing {
  sender: Teammate
  via: Via
  kind: Kind
  priority: Priority
  content: Content
  tags: Set<string>
  retain: boolean
  audience: Audience
  recipients: Map<number, Recipient>
  room?: Room
  /** For a post whose responders are still being chosen: the likeliest responders. */
  expected?: readonly Teammate[]
  needsAnswer: boolean
  /** Only a deadline that the sender gave. */
  deadline: number | null
  thread: string | null
  replyTo: string | null
  replaces: string | null
  /** The message that the ref points to. */
  refSeq: number | null
  /** The message's place in a chain of wakes. Null if it starts a chain. */
  link: ChainLink | null
}

/** A message on its way through the stages. */
export interface Draft extends Outgoing {
  readonly envelope: Envelope
  /** For a message on a member's behalf: the mode that the hub wants, in place of the kind's. */
  readonly chosenMode: Mode | undefined
  /** The message that this one replies to, and whether the sender is one whose reply answers it. */
  readonly original: { message: StoredMessage; deliveries: StoredDelivery[]; mayAnswer: boolean } | null
  /** The mode that each recipient starts with. */
  mode: Mode
  route: Receipt["route"]
  /** Notes for the receipt. */
  notes: string[]
}

/** A message that has been stored. */
export interface Recorded {
  seq: number
  id: string
  /** When the answer is due. Null if there is no deadline, or while it is suspended. */
  deadline: number | null
}

/**
 * One step of sending. A stage may change the draft, saying so in its notes, or refuse it by throwing. It must write
 * nothing, since a later stage may still refuse: writes belong in the `afterWrite` that it returns.
 */
export type Stage = (draft: Draft, context: SendContext) => StageResult | Promise<StageResult>

// biome-ignore lint/suspicious/noConfusingVoidType: most stages end without a return statement
type Nothing = void | undefined

export type StageResult = Nothing | { afterWrite: AfterWrite }

/** Runs once the message is stored, in the order of the stages. The result is added to the receipt. */
export type AfterWrite = (recorded: Recorded) => Promise<Partial<Receipt> | Nothing>
