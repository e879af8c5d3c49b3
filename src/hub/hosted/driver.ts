import type { Message } from "../../contract/message.js"
import type { Caller } from "../../contract/operations.js"
import type { Run } from "../../contract/settings/run.js"
import type { Clock } from "../../core/clock.js"
import type { ProcessId } from "../../core/processes.js"
import type { Context, WriteContext } from "../team/context.js"

// What the runner and a driver know of each other.

/** A turn that a hub has claimed. */
export interface Claim<R extends Run = Run> {
  id: string
  member: number
  name: string
  run: R
  /** The hash of its entry in the settings. */
  entry: string
  /** The same for every try at this mail. */
  job: string
  mail: Message[]
  /** The one among them that the turn is for. */
  main: Message
  /** The id of the message that the answer goes to, if there is one. */
  replyTo: string | null
  memo: unknown
  root: string
  dir: string
  lease: number
}

export interface Turn<R extends Run = Run> extends Claim<R> {
  /** Its reason is a `TurnError`. */
  signal: AbortSignal
  clock: Clock
  /** Speaks as the member. */
  caller: Caller
  read<Result>(work: (context: Context) => Promise<Result>): Promise<Result>
  /** Fails once this hub no longer has the turn. */
  change<Result>(work: (change: WriteContext) => Promise<Result>): Promise<Result>
  remember(memo: unknown): Promise<void>
  /** So that the next hub can end it, should this one be killed. */
  noteProgram(program: ProcessId | null): Promise<void>
  /** Returns whether the budget has any left. */
  spend(tokens: number): Promise<boolean>
  /** The time that this takes doesn't count towards the limit. */
  untimed<Result>(work: () => Promise<Result>): Promise<Result>
}

export interface Answer {
  text: string
  data?: unknown
  /** One character for each byte, so that keys are hidden in them as in any text. */
  files?: { name: string; latin1: string }[]
  isRefusal?: boolean
}

/** Runs one member's turns. It ends a turn soon after its signal, and leaves nothing of it running. */
export interface Driver<R extends Run = Run> {
  take(turn: Turn<R>): Promise<Answer>
  close?(): Promise<void>
}

/**
 * What a failure is put down to decides what follows:
 *
 *   mail       it is tried again, and at last set aside, so that other mail gets its turn
 *   answer     the same mail would get the same answer, so it is set aside at once
 *   service    it is tried again for as long as it takes, and the humans are told after the last usual try
 *   set_up     the same, but they are told at once
 *   rate_limit the same, and not before the time that the server gave
 *   stopping, unwanted   it is no failure: the mail goes back as it was
 */
export type FailureKind = "mail" | "answer" | "service" | "set_up" | "rate_limit" | "stopping" | "unwanted"

export class TurnError extends Error {
  /** `message` is in the hub's own words. `detail` is in the agent's or its server's, and only humans are shown it. */
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly more: { detail?: string; retryAt?: number } = {},
  ) {
    super(message)
  }
}

/** A model or a coding agent reads all its mail, and has tools. A program is given one message, as a call. */
export function isModelDriven(run: Run): boolean {
  return run.by === "model" || run.by === "acp"
}
