import { stallCheckDue } from "../../contract/events/stalls.js"
import { DEFAULT_TRIES, retryDelay } from "../../core/back-off.js"
import { bringAgain } from "../mail/bring-again.js"
import { unmuteDelivery } from "../mail/deliveries.js"
import type { WriteContext } from "../team/context.js"
import type { ClientFailure, Exit } from "../team/turn-state.js"
import { updateTurns } from "./record.js"

// What is kept when a coding client's turn dies, or its process ends. hub/stalls acts on it. The turns that the engine
// hands out have retries.ts instead.

export type FailureReport = Pick<ClientFailure, "kind" | "error" | "text"> & { resetsAt?: number }

/** Brings the turn's mail again, and plans the next try. Call it before `recordTurnEnd`. */
export async function recordClientFailure(change: WriteContext, id: number, report: FailureReport): Promise<void> {
  const { tx, roster } = change
  const { turns, report: usage } = roster.get(id)
  const { latest, failure: earlier } = turns
  // A client can report one failure twice, as by a hook and in its transcript.
  if (latest?.ending && earlier) return
  // The mail doesn't wake the agent again, or an outage would have no back-off. The next try brings it.
  await bringTurnsMailAgain(change, id, { wakes: false })
  const { kind, error, text, resetsAt = usage.headroom === 0 ? (usage.headroomUntil ?? 0) : 0 } = report
  const count = (earlier?.count ?? 0) + 1
  const apiErrors = (earlier?.apiErrors ?? 0) + Number(kind === "service")
  const retryAt = {
    rate_limit: Math.max(resetsAt, tx.now + retryDelay(count)),
    service: apiErrors < DEFAULT_TRIES ? tx.now + retryDelay(apiErrors) : null,
    account: null,
  }[kind]
  const since = earlier?.since ?? tx.now
  await updateTurns(change, id, {
    failure: { kind, error, text, since, count, apiErrors, retryAt, notice: null },
  })
  tx.emit(stallCheckDue, {}, {})
}

/** Ends the tries, since the model has answered, a person has taken over, or the window has gone. */
export async function clearClientFailure(change: WriteContext, id: number): Promise<void> {
  const { failure, lostMail = [] } = change.roster.get(id).turns
  if (!failure) return
  // No next try will bring the mail that was left for it, so that mail wakes the agent again.
  for (const message of lostMail) await unmuteDelivery(change.tx, { message, recipient: id })
  await updateTurns(change, id, { failure: null })
  change.tx.emit(stallCheckDue, {}, {})
}

/** Plans a try at once, with all tries ahead again, since somebody may have mended what was wrong. */
export async function retryClientNow(change: WriteContext, id: number): Promise<void> {
  const { failure } = change.roster.get(id).turns
  if (!failure) return
  await updateTurns(change, id, {
    failure: { ...failure, count: 0, apiErrors: 0, retryAt: change.tx.now, notice: null },
  })
  change.tx.toNotify.add(id)
}

/** The member's window or program has ended. Call it before `recordTurnEnd`. */
export async function recordExit(change: WriteContext, id: number, { wasQuit }: Pick<Exit, "wasQuit">): Promise<void> {
  const { tx } = change
  await bringTurnsMailAgain(change, id, { wakes: true })
  await clearClientFailure(change, id)
  // Mail alone is no reason to trouble anyone about a window that a person has closed.
  await updateTurns(change, id, { exit: { at: tx.now, wasQuit }, ...(wasQuit && { lostMail: [] }) })
  tx.emit(stallCheckDue, {}, {})
}

export async function bringTurnsMailAgain(
  change: WriteContext,
  id: number,
  { wakes }: { wakes: boolean },
): Promise<void> {
  const { latest, failure, lostMail = [] } = change.roster.get(id).turns
  if (latest?.after === undefined || latest.id !== null || latest.ending) return
  const woken = await bringAgain(change, id, { after: latest.after, wakes, except: failure?.notice })
  // A first message is quiet, but it began this turn as wake mail would.
  if (latest.firstMessage) woken.push(latest.firstMessage)
  await updateTurns(change, id, { lostMail: [...new Set([...lostMail, ...woken])] })
}
