import type { CheckAttempt, TaskCheck } from "../../../contract/check.js"
import { isoTime } from "../../../core/clock.js"

// What a task stores of its check. The rows are the truth: hub/checks runs whatever is `checking`.

const ATTEMPTS_KEPT = 10

export interface StoredCheck {
  /** From the moment that the owner finishes until the check has a result. It lasts through a block. */
  readonly pending: PendingCheck | null
  readonly attempts: readonly StoredAttempt[]
  /** How often it has failed for the member of the latest attempt. */
  readonly failures: number
  /** The message that told the owner of the latest failure. */
  readonly notice?: number
}

export const NO_CHECK_YET: StoredCheck = { pending: null, attempts: [], failures: 0 }

export interface PendingCheck {
  readonly commit: string
  /** When the owner finished. */
  readonly since: number
  /** As stored paths. The commit can still be checked from the main worktree once the other is gone. */
  readonly worktree: string
  readonly mainWorktree: string
  /** The linked repository's name, or null for the team's own. */
  readonly repository: string | null
  /** The machine and the team's folder on it. Of several hubs, only the one there can run the check. */
  readonly host: { machine: string; root: string | null }
  /** That hub's id, once it has seen the task. */
  readonly hub?: number
  readonly obstacle: (Obstacle & { notice: number }) | null
}

/** What keeps a check from running, and is not the owner's fault. */
export interface Obstacle {
  readonly cause: "untrusted" | "no_hub" | "untrusted_recipe" | "checkout"
  /** Completes "since …", in the hub's own words. */
  readonly why: string
}

export interface StoredAttempt extends Omit<CheckAttempt, "at"> {
  readonly at: number
  /** Whose work it was. The output is erased with that member's words. */
  readonly member: number
}

export function withAttempt(attempt: StoredAttempt, check = NO_CHECK_YET): StoredCheck {
  const earlier = check.attempts.at(-1)?.member === attempt.member ? check.failures : 0
  const attempts = [...check.attempts, attempt].slice(-ATTEMPTS_KEPT)
  return { ...check, attempts, failures: earlier + Number(isFailure(attempt)) }
}

export function isFailure({ outcome }: Pick<StoredAttempt, "outcome">): boolean {
  return outcome === "failed" || outcome === "timed_out"
}

interface ViewOptions {
  isChecking: boolean
  isInList: boolean
  /** A command and its output are full of this machine's paths. */
  isForGuest: boolean
}

export function viewCheck(
  check: StoredCheck | undefined,
  { isChecking, isInList, isForGuest }: ViewOptions,
): TaskCheck | null {
  if (!check) return null
  const pending = isChecking ? check.pending : null
  return {
    commit: pending?.commit ?? null,
    obstacle: pending?.obstacle?.why ?? null,
    attempts: check.attempts.slice(isInList ? -1 : 0).map(({ commit, command, at, duration, outcome, output }) => ({
      commit,
      command: isForGuest ? "" : command,
      at: isoTime(at),
      duration,
      outcome,
      output: isInList || isForGuest ? "" : output,
    })),
  }
}
