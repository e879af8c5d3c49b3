import type { TurnOutcome } from "../../contract/operations/turns.js"
import type { ErrorKind } from "../../contract/signal.js"
import type { ProcessId } from "../../core/processes.js"
import type { Launch } from "./launch-state.js"

// The JSON in a member's `turns` and `hosting` columns. hub/turns writes the first, and hub/hosted the second.

export interface TurnState {
  /** The member's current or last turn, whoever runs it. */
  readonly latest: TurnRecord | null
  /** A reminder to finish its task has been mailed, and no turn has begun since. */
  readonly hasReminder?: boolean
  /** Its coding client's turns have failed, and the model hasn't answered since. */
  readonly failure?: ClientFailure | null
  /** Its window or program has ended, and no other has opened since. */
  readonly exit?: Exit | null
  /** The program that earshot has started for it. */
  readonly launch?: Launch | null
  /** The wake mail that was taken by turns that died. It is work in hand until a turn has ended in good order. */
  readonly lostMail?: readonly number[]
  /** When its words were last erased. What its transcript has from before then is not shown. */
  readonly erasedAt?: number
  /** The rest is used only for the turns that the engine hands out, and not for those of a hooked client. */
  readonly open: OpenTurn | null
  readonly job: Job | null
  readonly retry: RetryState | null
  /** Maps the id of each request that the member made on the way to an answer to the id of the message to answer. */
  readonly subRequests: Readonly<Record<string, string>>
}

export interface ClientFailure {
  readonly kind: ErrorKind
  /** The client's word for the error, and its message, which may hold secrets. */
  readonly error: string
  readonly text: string | null
  readonly since: number
  /** Failed turns in a row, and how many of them were API errors, which have only so many tries. */
  readonly count: number
  readonly apiErrors: number
  /** Nothing wakes the agent before this. Null if earshot doesn't try again by itself. */
  readonly retryAt: number | null
  /** The message that woke it for this try. */
  readonly notice: number | null
}

export interface Exit {
  readonly at: number
  /** A person ended it on purpose. */
  readonly wasQuit: boolean
  /** It is being started again, and nobody is told unless it isn't back by then. */
  readonly expectedBy?: number
  /** `earshot down` or a reboot has stopped it, so until `expectedBy` it is no stall at all. */
  readonly wasDown?: boolean
  /** What came of starting it again, to follow "and". */
  readonly note?: string
}

/** All tries in a row at the same mail. */
export interface Job {
  /** The id of the first wake message, if the mail has one. */
  readonly id: string
  /** The last event before the tries. */
  readonly after: number
  readonly failures: number
  /** The mail has used up its tries before, and other mail has succeeded since. */
  readonly isSuspect?: boolean
}

export interface TurnRecord {
  /** Null for a hooked client's turn. */
  readonly id: string | null
  /** `unknown` is for a client that was found working with no hook to say why, or that prompted itself. */
  readonly trigger: "mail" | "person" | "unknown"
  readonly beganAt: number
  /** The last event before the turn. */
  readonly after?: number
  /** The message that the agent was started for, if this is its first turn. */
  readonly firstMessage?: number
  /** The agent has been reminded of its active tasks, in this turn or by the mail that began it. */
  readonly wasReminded?: boolean
  /** Null while the turn goes on. */
  readonly ending: (TurnEnding & { readonly at: number }) | null
}

export interface TurnEnding {
  readonly outcome: TurnOutcome
  readonly failure?: FailureKind
  /** In the hub's own words, so it may be shown to any member. */
  readonly cause?: string
  /** A job runs in the background, whose end will start another turn. */
  readonly hasBackgroundJob?: boolean
}

/**
 * What a failure is put down to, which decides what follows:
 *
 *   mail        the mail is retried, and at last set aside, so that other mail gets its turn
 *   answer      a retry would give the same answer, so the mail is set aside at once
 *   service     the mail is retried until it proves to be at fault, and the humans are told after the last usual try
 *   set_up      as for service, but the humans are told at once
 *   rate_limit  as for service, and status shows the member as rate limited
 */
export type FailureKind = "mail" | "answer" | "service" | "set_up" | "rate_limit"

export interface OpenTurn {
  /** Also the holder of the leases on the turn's mail. */
  readonly id: string
  /** The message that the turn is for. */
  readonly message: number
  /** All the messages that the turn began with. */
  readonly batch: readonly number[]
  /** The id of the message that the answer goes to. */
  readonly replyTo: string | null
  /** The agent's permission requests that wait for a human. */
  readonly asking: readonly number[]
  /** Null for a turn that runs outside the hub. */
  readonly host: TurnHost | null
}

export interface TurnHost {
  /** The hash of the `run:` entry under which the turn began. */
  readonly entry: string
  readonly hub: ProcessId & { machine: string }
  readonly program: ProcessId | null
}

export interface RetryState {
  /** Failures in a row, of any kind. The job counts only those that were put down to its mail. */
  readonly failures: number
  readonly cause: string
  readonly retryAt: number
  /** A server named `retryAt`, so nothing brings it forward. */
  readonly isTimeNamed: boolean
  readonly isRateLimit: boolean
  /** The escalation that told the humans. */
  readonly notice: number | null
  /** The senders whose mail has failed since the usual tries were used up, the latest last. */
  readonly stalledSenders?: readonly number[]
}

export interface Hosting {
  /** The hash of the member's `run:` entry. */
  readonly entry: string
  readonly isTrusted: boolean
  /** One of the live hubs that could run the member. Only a hub in the team's repository can. */
  readonly hub: number | null
  /** The variables that the entry needs and that hub lacks. */
  readonly unset: readonly string[]
  /** Counts until a later turn has ended. */
  readonly idleSince: number
  /** What the driver keeps between turns, such as the id of a session. */
  readonly memo: unknown
  /** The escalation about a fault in the set-up in spite of which the member answers. */
  readonly warning?: number
  readonly tokens: { readonly day: number; readonly today: number; readonly total: number }
}

export const NO_TURNS: TurnState = { latest: null, open: null, job: null, retry: null, subRequests: {} }

/** Format 10 had no `turns` column, and kept a hosted member's turns in `hosting` under other names. */
export function parseTurnColumns(row: { turns?: string | null; hosting: string | null }): {
  turns: TurnState
  hosting: Hosting | null
} {
  if (row.turns) return { turns: JSON.parse(row.turns), hosting: JSON.parse(row.hosting ?? "null") }
  if (!row.hosting) return { turns: NO_TURNS, hosting: null }
  const { turn, job, setback, errands, ...hosting } = JSON.parse(row.hosting)
  const host = turn && { entry: hosting.entry, hub: turn.hub, program: turn.program }
  const open = turn && { id: turn.id, message: turn.message, batch: [], replyTo: null, asking: turn.asking, host }
  return { turns: { latest: null, open, job, retry: setback, subRequests: errands }, hosting }
}

/** Follows a jump of the clock. `near` moves times in the past, and `far` those that lie ahead. */
export function moveTurnTimes(turns: TurnState, { near, far }: Record<"near" | "far", (time: number) => number>) {
  const { latest, retry, failure, exit } = turns
  const ending = latest?.ending ? { ...latest.ending, at: near(latest.ending.at) } : null
  return {
    ...turns,
    latest: latest && { ...latest, beganAt: near(latest.beganAt), ending },
    failure: failure && { ...failure, since: near(failure.since), retryAt: failure.retryAt && far(failure.retryAt) },
    exit: exit && { ...exit, at: near(exit.at), expectedBy: exit.expectedBy && near(exit.expectedBy) },
    retry: retry && { ...retry, retryAt: far(retry.retryAt) },
  }
}
