// What the clients asked and were told. Of each call it keeps only what a promise speaks of.

export interface Seen {
  id: string
  from: string
  via: string
  kind: string
  text: string
  attempt?: number
}

interface Common {
  member: string
  /** Which of the member's connections made it. */
  client: number
  began: number
  /** Missing if it never ended. */
  ended?: number
  error?: { code: string; message: string }
}

export interface Send extends Common {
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
  /** A false sender. */
  from?: string
  /** Its recipient is blocked, so it must arrive without anyone's looking for it. */
  mustWake?: boolean
  receipt?: { id: string; event: number; duplicate: boolean }
  answer?: Seen
}

export interface Take extends Common {
  op: "take"
  how: "wait" | "read" | "pull"
  reader: string
  key?: string
  got?: Seen[]
}

export interface Settle extends Common {
  op: "ack" | "release" | "withdraw"
  ids: string[]
  /** Those that the hub says it applied to. The SDK's loop doesn't tell. */
  applied?: string[]
}

export interface Peek extends Common {
  op: "peek"
  how: string
  /** A message that has a receipt, in this team or another. */
  at: { team: string; id: string }
  saw?: { id: string; text?: string }[]
}

export interface Follow extends Common {
  op: "follow"
  events?: { seq: number; hash: string }[]
}

export interface Verify extends Common {
  op: "verify"
  problem?: string
}

export interface TaskCall extends Common {
  op: "task"
  verb: "add" | "edit" | "claim" | "progress" | "block" | "unblock" | "finish" | "cancel"
  /** The same in each repeat of the call. */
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

export interface TaskList extends Common {
  op: "tasks"
  tasks?: { id: string; revises: string | null }[]
}

export interface Erase extends Common {
  op: "erase"
  /** One of the three. */
  named: { message?: string; task?: string; member?: string }
  erased?: { messages: number; tasks: number }
}

export type Call = Send | Take | Settle | Peek | Follow | Verify | TaskCall | TaskList | Erase

/** What happens to each message that has the word. */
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
  /** In milliseconds. */
  lease: number
  reply: number
  settings?: object
}

/** Every text has this word, so that a leak is easy to find. */
export const MARK = "confidential"

/** The last word of a text that is going to be erased, and of any other. Each is in one text only. */
export const SECRETS = /secret\d+x/g
export const WORDS = /\bn\d+x/g

// After one of these, the call may or may not have taken effect.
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

/** Whether it failed because of a fault, and not because of what it asked for. */
export function isFromFault(call: Call): boolean {
  return isInDoubt(call) || ["disk_full", "erase_incomplete"].includes(call.error?.code)
}

/** Milliseconds since 1970, fine enough to tell which of two calls ended first. */
export function now(): number {
  return performance.timeOrigin + performance.now()
}
