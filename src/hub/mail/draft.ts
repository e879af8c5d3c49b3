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
  /** Copied in by a rule, so it is not this member's to answer. */
  copied: boolean
  /** The team has asked for this wake, so discipline leaves it. */
  isWokenByRule?: boolean
  /** It would wake, but its chain is stopped. */
  isInStoppedChain?: boolean
  /** A line from the hub that goes with it. */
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
  /** For a post whose responders are still being chosen: the likeliest. */
  expected?: readonly Teammate[]
  needsAnswer: boolean
  /** Only a deadline that the sender gave. */
  deadline: number | null
  thread: string | null
  replyTo: string | null
  replaces: string | null
  /** The message that its ref passes on. */
  refSeq: number | null
  /** Its place in a chain of wakes, where `message` is its cause. Null if it starts one. */
  link: ChainLink | null
}

/** A message on its way through the stages. */
export interface Draft extends Outgoing {
  readonly envelope: Envelope
  /** For a message on a member's behalf: the mode that the hub wants, in place of the kind's. */
  readonly chosenMode: Mode | undefined
  /** What it replies to. */
  readonly original: { message: StoredMessage; deliveries: StoredDelivery[] } | null
  /** The mode that each recipient starts with. */
  mode: Mode
  route: Receipt["route"]
  /** For the receipt. */
  notes: string[]
}

/** A message that has been stored. */
export interface Recorded {
  seq: number
  id: string
  /** When the answer is due. Null if there is no deadline, or while it is suspended. */
  deadline: number | null
}

/** One step of sending. It may change the draft, saying so in its notes, or refuse it by throwing. */
export type Stage = (draft: Draft, context: SendContext) => StageResult | Promise<StageResult>

// biome-ignore lint/suspicious/noConfusingVoidType: most stages end without a return statement
type Nothing = void | undefined

export type StageResult = Nothing | { afterWrite: AfterWrite }

/** The part of a stage that needs the stored message. What it returns is added to the receipt. */
export type AfterWrite = (recorded: Recorded) => Promise<Partial<Receipt> | Nothing>
