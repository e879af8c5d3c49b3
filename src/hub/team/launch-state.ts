import type { ClientName } from "../../contract/client-names.js"
import { SECOND } from "../../core/duration.js"
import type { ProcessId } from "../../core/processes.js"

// What a member's `turns.launch` holds, which hub/launches writes. It has no variable and no argument of a client's,
// since those may be secret.

export type Program = { client: ClientName; command: null } | { client: null; command: string }

/** tmux reuses pane ids after its server restarts, so a pane is identified by its id and its process together. */
export interface Pane {
  socket: string
  session: string
  id: string
  process: ProcessId
}

/** The program's exit status, or else "killed" if its parent was killed too, and "closed" if its terminal is gone. */
export type Ending = number | "killed" | "closed"

/** Whether `earshot down` has stopped the member, and nothing has started it since. */
export function isDown({ turns }: { turns: { launch?: Launch | null } }): boolean {
  return turns.launch?.state === "down"
}

/** A hook gives up well before this. */
const HOOKS_END_WITHIN = 10 * SECOND

/**
 * Whether a window is that of the member's ended program. It may still run a hook or be found, but must not bring the
 * member back. A hook that has outlived its client finds no process.
 */
export function isStoppedWindow(
  { turns: { launch, exit } }: { turns: { launch?: Launch | null; exit?: { at: number } | null } },
  window: ProcessId | null,
  now: number,
): boolean {
  if (window) return launch?.stoppedWindow?.pid === window.pid && launch.stoppedWindow.birth === window.birth
  return Boolean(launch && launch.state !== "running" && exit && now - exit.at < HOOKS_END_WITHIN)
}

/** A program that earshot has started for a member. */
export interface Launch {
  readonly program: Program
  /** As a stored path. */
  readonly folder: string
  readonly machine: string
  /** The PATH on which tmux was found. */
  readonly searchPath: string
  readonly pane: Pane | null
  /** The `earshot run` that is the client's parent. The pane, if there is one, is then from an earlier start. */
  readonly runner: ProcessId | null
  /** The first message of a client that was started for one. */
  readonly prompt: { readonly id: string; readonly seq: number } | null
  /**
   *   running    it has been started, and no end is on record
   *   ended      it has ended, and is started again once it has work
   *   requested  it is to be started again in any case
   *   over       only `earshot restart` or `earshot up` starts it again
   *   down       as over, but a human has stopped it with `earshot down`, so its work is not stalled
   */
  readonly state: "running" | "ended" | "requested" | "over" | "down"
  /** How its latest start has ended, if that was seen. */
  readonly ending?: Ending
  /** The hash of the `run:` entry from which `earshot up` has started it. */
  readonly entry?: string
  /** It was given arguments that only its pane keeps. */
  readonly hasArgs?: boolean
  /** A lead has created it, with the arguments that the settings give its client's first worker. */
  readonly hasWorkerArgs?: boolean
  /** The client that `earshot down` has ended. */
  readonly stoppedWindow?: ProcessId | null
  /** It has yet to run for the first time. */
  readonly isNew?: boolean
  /** The user opened it first, so its conversation may live outside its window. */
  readonly isAdopted?: boolean
  /** The hub that is starting it again. */
  readonly claim: { readonly id: string; readonly hub: ProcessId; readonly at: number } | null
  /** The last event before its first start, and the last before its latest. Later sessions are that start's. */
  readonly since: number
  readonly startedAfter: number
  /** Whether the latest start was to resume a conversation, and whether the client ended instead. */
  readonly resuming: "no" | "tried" | "failed"
  /** Its client has said that a signal ended it, which its exit status won't show. */
  readonly wasSignalled?: boolean
  /** When it was lately started again without anyone asking. */
  readonly restarts: readonly number[]
  /** The message that last told it to go on. */
  readonly notice: number | null
}
