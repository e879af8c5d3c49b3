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

export type Call = Send | Take | Settle | Peek | Follow | Verify

export interface TeamPlan {
  name: string
  /** Each agent's groups. */
  agents: Record<string, string[]>
  /** In milliseconds. */
  lease: number
  reply: number
  settings?: object
}

/** Every text has this word, so that a leak is easy to find. */
export const MARK = "confidential"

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

/** Milliseconds since 1970, fine enough to tell which of two calls ended first. */
export function now(): number {
  return performance.timeOrigin + performance.now()
}
