import type { Envelope } from "../../contract/envelope.js"
import type { EventSubject, EventType } from "../../contract/event.js"
import type { Mode } from "../../contract/kinds.js"
import type { Character } from "../../contract/member.js"
import type { Receipt } from "../../contract/message.js"
import type { Operation, Operations, OutputOf, ParsedInputOf, Via } from "../../contract/operation.js"
import type { Quote } from "../../contract/quote.js"
import type { Place } from "../../contract/session.js"
import type { Settings } from "../../contract/settings.js"
import type { EarshotError } from "../../core/errors.js"
import type { KeyHashes } from "../store/call-keys.js"
import type { Store } from "../store/store.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { LastSeen } from "./last-seen.js"
import type { Roster } from "./roster.js"
import type { Sessions } from "./sessions.js"
import type { Teammate } from "./teammate.js"
import type { PresentedToken } from "./tokens.js"
import type { PARKED, Wait, Waits } from "./waits.js"

/** The team, as one transaction sees it. */
export interface Context<Tx extends ReadTransaction = ReadTransaction> {
  tx: Tx
  /** The top of the main worktree. Null, as is `dir`, in a hub that was not started in the team's repository. */
  root: string | null
  /** The state folder. */
  dir: string | null
  /** Whether other hubs may serve this team too. */
  isShared: boolean
  sendMessage: SendMessage
  /** What a member's role tells it to do, if anything. */
  instructionsFor(context: Context, member: Teammate): Promise<string | null>
  /** How the members are, which a later folder knows. */
  characters(context: Context): Promise<(member: Teammate) => Character>
  roster: Roster
  settings: Settings
  sessions: Sessions
  lastSeen: LastSeen
  waits: Waits
}

export type WriteContext = Context<Transaction>

/** A change in which a member sends a message, or the hub does on its behalf. */
export interface SendContext extends WriteContext {
  speaker: Teammate
  via: Via
  place?: Place
  /** The token whose call causes it, if one does. */
  token?: PresentedToken | null
  /** Where the hub has put members' words into the message. */
  quotes?: readonly Quote[]
}

/** Sends a message through all the stages. `mode` is the hub's own choice, in place of the kind's. `key` is stored with it. */
export type SendMessage = (sending: SendContext, envelope: Envelope, mode?: Mode, key?: KeyHashes) => Promise<Receipt>

/** A context in which a member has asked for something. */
export interface Call<Tx extends ReadTransaction = ReadTransaction> extends Context<Tx> {
  speaker: Teammate
  via: Via
  /** Whether the caller is the machine's own user, not the holder of a member's token. */
  isLocal: boolean
  token: PresentedToken | null
  isSubagent: boolean
  /** Where a local caller works. */
  place?: Place
  /** The address at which the caller can reach this hub. */
  hubUrl: string
  wait: Wait
  /** Only for a handler with `repeat.storesKey`. */
  key?: KeyHashes
}

export type WriteCall = Call<Transaction>

type CallOf<O extends Operation> = O["route"] extends `GET ${string}` ? Call : WriteCall

export interface Handler<O extends Operation = Operation, Prepared = unknown> {
  run(call: CallOf<O>, input: ParsedInputOf<O>, prepared: Prepared): Promise<OutputOf<O> | typeof PARKED>
  /** Runs first, outside the call's transaction, unless the call's key has had its result already. */
  prepare?(services: PrepareContext, input: ParsedInputOf<O>): Promise<Prepared>
  /** The call doesn't count as a sign of life. */
  skipsPresence?: boolean
  /** The handler plans first and writes last, so it needs no savepoint. See hub/store/store.ts. */
  refusesBeforeWriting?: boolean
  /** How a repeated key is answered. By default the whole result is kept, for a day. */
  repeat?: {
    neverExpires?: boolean
    /** The handler stores `call.key` and its result itself. */
    storesKey?: boolean
    /** Undefined keeps nothing, for a call that changed nothing. */
    keep?(output: OutputOf<O>): unknown
    restore?(call: CallOf<O>, kept: unknown, input: ParsedInputOf<O>): Promise<OutputOf<O>>
  }
  /** Runs after a refused call has been undone. `input` is as it came, unchecked. */
  onRefusal?(change: WriteContext, refusal: Refusal): void
}

export interface PrepareContext {
  store: Store
  /** Asks the open coding clients what they are doing, which their hooks don't always say. */
  pollClients(): Promise<void>
  /** A transaction of its own, with the caller as the speaker. */
  read<Result>(work: (call: Call) => Promise<Result>): Promise<Result>
  change<Result>(work: (call: WriteCall) => Promise<Result>): Promise<Result>
  /** False once the call's `wait` is over, the caller has hung up, or the hub is stopping. */
  mayWait(): boolean
}

export interface Refusal {
  error: EarshotError
  input: unknown
  actor: EventSubject["actor"]
  via: Via
}

export type Handlers<Table extends Operations> = { [Name in keyof Table]: Handler<Table[Name]> }

/** How a later folder responds to an earlier one's event, inside the transaction that caused it. */
export interface Reaction<Data extends object = object> {
  on: EventType<Data>
  run(change: WriteContext, data: Data, message: number | null, actor: number | null): Promise<void>
  /** A fault in it is logged and undone, and never fails the change. */
  isOptional?: boolean
}

export function reaction<Data extends object>(on: EventType<Data>, run: Reaction<Data>["run"]): Reaction {
  return { on, run }
}

/** A reaction that only colours things, such as a mood. */
export function optionalReaction<Data extends object>(on: EventType<Data>, run: Reaction<Data>["run"]): Reaction {
  return { on, run, isOptional: true }
}

export type TimerHandlers = Record<string, (change: WriteContext, subject: number) => Promise<void>>
