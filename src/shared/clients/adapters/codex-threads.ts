import type { OpenWindow, SessionState } from "../../../contract/session.js"
import { SECOND } from "../../../core/duration.js"
import type { Inspection } from "../adapter.js"

// Works out which conversation (thread) a Codex terminal shows. The daemon doesn't say, and it keeps closed and cleared
// threads loaded for a minute. Where that leaves a doubt, nothing is woken until the old thread has been unloaded.

export interface Thread {
  id: string
  cwd: string
  state: SessionState | undefined
  updatedAt: number
}

export interface WindowFacts {
  session: OpenWindow
  others: readonly OpenWindow[]
  argv: readonly string[]
  openedAt: number
  now: number
  /** How many terminals run Codex in the session's folder. */
  windowsHere: number
  /** For a window that was started with `resume --last`: the folder's latest conversation, or null if asking failed. */
  latest?: string | null | undefined
}

const UNLOADED_AFTER = 65 * SECOND

/** Start times are known only roughly. */
export const CLOCK_SLACK = SECOND / 10

export function threadOnScreen(threads: readonly Thread[], facts: WindowFacts): Inspection {
  const { session, others, openedAt, now, windowsHere, latest } = facts
  const unclaimed = threads.filter(
    ({ id, cwd }) => cwd === session.cwd && !others.some(({ nativeId }) => nativeId === id),
  )
  const own = threads.find(({ id }) => id === session.nativeId)
  const createdAfter = (time: number) =>
    unclaimed
      .filter((thread) => thread !== own && createdAt(thread.id) >= time)
      .sort((a, b) => createdAt(a.id) - createdAt(b.id))
  const placed = others.filter(({ client, cwd, nativeId }) => client === "codex" && cwd === session.cwd && nativeId)
  const othersWithoutThread = Math.max(0, windowsHere - 1 - placed.length)

  if (own) {
    const newer = createdAfter(Math.max(openedAt, createdAt(own.id)))
    return { state: own.state, isOffLimits: newer.length > othersWithoutThread }
  }
  // Codex unloads a conversation for a moment while resuming it, and a cleared one would then pass for the latest.
  const isResuming = latest !== undefined && now - openedAt < UNLOADED_AFTER
  if (isResuming && !unclaimed.some(({ id }) => id === latest)) return { isOffLimits: true }
  const fresh = createdAfter(openedAt - CLOCK_SLACK)
  const older = unclaimed.filter((thread) => !fresh.includes(thread))
  const candidates = [...resumedAmong(older, facts), ...fresh]
  const [first] = candidates
  if (!first || candidates.length > othersWithoutThread + 1) return { isOffLimits: true }
  return { nativeId: first.id, state: first.state }
}

/** Of the conversations that are older than the window, those that it may have opened again. */
function resumedAmong(older: readonly Thread[], { argv, openedAt, now }: WindowFacts): readonly Thread[] {
  if (!argv.includes("resume")) return []
  if (argv.includes("--last")) return older.toSorted((a, b) => b.updatedAt - a.updatedAt).slice(0, 1)
  const named = older.filter(({ id }) => argv.includes(id))
  // The user may still be choosing from the list.
  return named.length > 0 || now - openedAt < UNLOADED_AFTER ? named : older
}

/** A thread's id is a UUID of version 7, which starts with the time. */
export function createdAt(id: string): number {
  return Number.parseInt(id.replaceAll("-", "").slice(0, 12), 16)
}
