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
import type { PhoneAccess } from "./phone-access.js"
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
  /** A hub has been running all the time since then. */
  awakeSince: number
  sendMessage: SendMessage
  /** The instructions for a member's role, if it has any. */
  instructionsFor(context: Context, member: Teammate): Promise<string | null>
  /** Gives each member's mood and needs. Passed in, since hub/team may not import hub/character. */
  characters(context: Context): Promise<(member: Teammate) => Character>
  roster: Roster
  settings: Settings
  sessions: Sessions
  lastSeen: LastSeen
  waits: Waits
}

export type WriteContext = Context<Transaction>

/** The context of a message that a member sends, or that the hub sends on a member's behalf. */
export interface SendContext extends WriteContext {
  speaker: Teammate
  via: Via
  place?: Place
  /** The token of the call that causes the message, if there is one. */
  token?: PresentedToken | null
  /** Where the hub has put members' words into the message. */
  quotes?: readonly Quote[]
}

/** Sends a message through all the stages. `mode` overrides the kind's, and `key` is stored on the message. */
export type SendMessage = (sending: SendContext, envelope: Envelope, mode?: Mode, key?: KeyHashes) => Promise<Receipt>

/** The context of one member's call. */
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
  prepare?(context: PrepareContext, input: ParsedInputOf<O>): Promise<Prepared>
  /** The call doesn't count as a sign of life. */
  skipsPresence?: boolean
  /** The handler plans first and writes last, so it needs no savepoint. See hub/store/store.ts. */
  refusesBeforeWriting?: boolean
  /** How a repeated key is answered. By default the whole result is kept, for a day. */
  repeat?: {
    neverExpires?: boolean
    /** The handler stores `call.key` and its result itself. */
    storesKey?: boolean
    /** What to store of the result. Undefined stores nothing, for a call that changed nothing. */
    keep?(output: OutputOf<O>): unknown
    /** Makes the answer to a repeat from what was stored. */
    restore?(call: CallOf<O>, kept: unknown, input: ParsedInputOf<O>): Promise<OutputOf<O>>
  }
  /** Runs after a refused call has been undone. The refusal's `input` has not been validated. */
  onRefusal?(change: WriteContext, refusal: Refusal): void
}

export interface PrepareContext {
  store: Store
  /** Only in a hub that was started in the team's repository. */
  phone: PhoneAccess | undefined
  /** Asks the open coding clients what they are doing, which their hooks don't always say. */
  pollClients(): Promise<void>
  /** `read` and `change` each run in a transaction of their own, with the caller as the speaker. */
  read<Result>(work: (call: Call) => Promise<Result>): Promise<Result>
  change<Result>(work: (call: WriteCall) => Promise<Result>): Promise<Result>
  /** False once the call's `wait` is over, the caller has hung up, or the hub is stopping. */
  mayWait(): boolean
  /** Aborts when the caller hangs up before it has its answer, or the hub is stopping. */
  signal(): AbortSignal
  /** For work that goes on after the call is answered: the hub neither closes nor counts as idle until it is done. */
  keepOpenFor(work: Promise<void>): void
  /** Why earshot.yaml is not in force as it is written. */
  settingsProblem(): string | null
}

export interface Refusal {
  error: EarshotError
  input: unknown
  actor: EventSubject["actor"]
  via: Via
}

export type Handlers<Table extends Operations> = { [Name in keyof Table]: Handler<Table[Name]> }

/** Code that runs after an event, inside the transaction that emitted it. */
export interface Reaction<Data extends object = object> {
  on: EventType<Data>
  run(change: WriteContext, data: Data, message: number | null, actor: number | null): Promise<void>
  /** If this reaction fails, it is undone and logged, and the operation still commits. */
  isOptional?: boolean
}

export function reaction<Data extends object>(on: EventType<Data>, run: Reaction<Data>["run"]): Reaction {
  return { on, run }
}

/** A reaction whose failure must not fail the operation, such as a change of mood. */
export function optionalReaction<Data extends object>(on: EventType<Data>, run: Reaction<Data>["run"]): Reaction {
  return { on, run, isOptional: true }
}

export type TimerHandlers = Record<string, (change: WriteContext, subject: number) => Promise<void>>
