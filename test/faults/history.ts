// The history of a run: what each client asked, and what it was told. It keeps only the fields that an invariant needs.

export interface SeenMessage {
  id: string
  from: string
  via: string
  kind: string
  text: string
  attempt?: number
}

interface BaseCall {
  member: string
  /** The number of the connection that made the call. */
  client: number
  began: number
  /** Absent if the call never ended. */
  ended?: number
  error?: { code: string; message: string }
}

export interface Send extends BaseCall {
  op: "send" | "ask"
  /** A member, a group or a room, or a room and a member with a comma. */
  to: string
  /** Unique in a run, unless the same message is sent twice on purpose. */
  text: string
  kind: string
  priority?: string
  key?: string
  replyTo?: string
  ref?: string
  deadline?: string
  /** A forged sender, which the hub must refuse. */
  from?: string
  /** The recipient is blocked in a wait, so the message must arrive without another call. */
  mustWake?: boolean
  receipt?: { id: string; event: number; duplicate: boolean }
  answer?: SeenMessage
}

export interface Take extends BaseCall {
  op: "take"
  how: "wait" | "read" | "pull"
  reader: string
  key?: string
  got?: SeenMessage[]
}

export interface MessageUpdate extends BaseCall {
  op: "ack" | "release" | "withdraw"
  ids: string[]
  /** The ids that the hub says were affected. The SDK's `inbox()` loop doesn't report them. */
  applied?: string[]
}

/** An attempt to read a message, which the caller may not be allowed to see. */
export interface Peek extends BaseCall {
  op: "peek"
  how: string
  /** The target: a message that has a receipt, in this team or another. */
  at: { team: string; id: string }
  saw?: { id: string; text?: string }[]
}

export interface Follow extends BaseCall {
  op: "follow"
  events?: { seq: number; hash: string }[]
}

export interface Verify extends BaseCall {
  op: "verify"
  problem?: string
}

export interface TaskCall extends BaseCall {
  op: "task"
  verb: "add" | "edit" | "claim" | "progress" | "block" | "unblock" | "finish" | "cancel"
  /** The idempotency key, which is the same in every retry. */
  key: string
  input: {
    id?: string
    title?: string
    text?: string
    owner?: string
    after?: string[]
    reviews?: string
    why?: string
    result?: string
    verdict?: string
    failed?: boolean
  }
  task?: { id: string }
}

export interface TaskList extends BaseCall {
  op: "tasks"
  tasks?: { id: string; revises: string | null }[]
}

export interface Erase extends BaseCall {
  op: "erase"
  /** Exactly one of the three is set. */
  named: { message?: string; task?: string; member?: string }
  erased?: { messages: number; tasks: number }
}

/** A coding client's hook. */
export interface Hook extends BaseCall {
  op: "hook"
  event: string
  /** For a hook which says that its turn has died: the mail that the turn had confirmed. */
  lost?: string[]
  /** The prompt was a wake with no mail behind it, so no turn began. */
  isStale?: boolean
  text?: string
  ids?: string[]
}

export type Call = Send | Take | MessageUpdate | Peek | Follow | Verify | TaskCall | TaskList | Erase | Hook

/** A rule of earshot.yaml, for messages that contain `word`. */
export interface Rule {
  word: string
  copy?: string
  priority?: string
  deny?: string
}

export interface TeamPlan {
  name: string
  /** Each agent's groups. */
  agents: Record<string, string[]>
  /** The agents in each room, besides `general`. */
  rooms?: Record<string, string[]>
  rules?: Rule[]
  /** The lease and the default reply deadline, in milliseconds. */
  lease: number
  reply: number
  /** `timing.nudge` and `timing.silent` in milliseconds, if they aren't the defaults. */
  nudge?: number
  silent?: number
  settings?: object
}

/** How long work may lie with nobody told, while there is no fault. The last term is for a busy machine. */
export function graceOf({ nudge = 120_000, silent = 600_000 }: TeamPlan): number {
  return silent + 2 * nudge + 15_000
}

/** Every text contains this word, so that a leak is easy to find. */
export const CANARY = "confidential"

/** Each text ends in a unique word: a secret one if the text will be erased, and an ordinary one otherwise. */
export const SECRET_WORDS = /secret\d+x/g
export const UNIQUE_WORDS = /\bn\d+x/g

// After one of these errors, the call may or may not have taken effect.
const IN_DOUBT = new Set([
  "hub_unreachable",
  "hub_stopping",
  "database_unavailable",
  "database_busy",
  "rate_limited",
  "aborted",
])

export function isInDoubt({ ended, error }: Call): boolean {
  return ended === undefined || IN_DOUBT.has(error?.code)
}

/** Whether a call failed because of a fault, rather than because of what it asked for. */
export function failedByFault(call: Call): boolean {
  return isInDoubt(call) || ["disk_full", "erase_incomplete"].includes(call.error?.code)
}

/** Milliseconds since 1970, precise enough to tell which of two calls ended first. */
export function now(): number {
  return performance.timeOrigin + performance.now()
}
