import { turnStarted } from "../../contract/events/turns.js"
import { countWake, leaveChain, resetChainCount } from "../mail/chains.js"
import type { WriteContext } from "../team/context.js"
import type { TurnEnding, TurnRecord, TurnState } from "../team/turn-state.js"

// The one place that knows how a member's turn began and how it ended. The engine reports the turns of hosted agents
// and gateways here, and hub/sessions those of hooked clients. The result is `member.turns.latest`.

export async function updateTurns({ tx, roster }: WriteContext, id: number, changes: Partial<TurnState>) {
  const member = roster.get(id)
  await roster.save(tx, { ...member, turns: { ...member.turns, ...changes } })
}

/** Mail or a person's word in the middle of a turn counts as a new start, so the record has the latest trigger. */
export async function recordTurnStart(
  change: WriteContext,
  member: number,
  trigger: TurnRecord["trigger"],
  id: string | null = null,
): Promise<void> {
  const { tx, roster } = change
  const { latest, hasReminder = false } = roster.get(member).turns
  if (trigger === "unknown" && latest && !latest.ending) return
  if (trigger === "mail") await countWake(change, member)
  if (trigger === "person") {
    await resetChainCount(change, member)
    await leaveChain(change, member)
  }
  // A person's word leaves the turn's mail as unfinished as it was.
  const after = trigger === "person" && latest && !latest.ending ? latest.after : tx.head.seq
  const record = { id, trigger, beganAt: tx.now, after, wasReminded: hasReminder, ending: null }
  await updateTurns(change, member, { latest: record, hasReminder: false })
  tx.emit(turnStarted, {}, { memberId: member })
}

export async function updateLatestTurn(change: WriteContext, member: number, changes: Partial<TurnRecord>) {
  const { latest } = change.roster.get(member).turns
  if (latest) await updateTurns(change, member, { latest: { ...latest, ...changes } })
}

/** The first report stands: a hook knows more than the change of state that follows it. */
export async function recordTurnEnd(
  change: WriteContext,
  member: number,
  ending: TurnEnding,
  id: string | null = null,
): Promise<void> {
  await leaveChain(change, member)
  const { latest } = change.roster.get(member).turns
  if (latest?.id !== id || latest.ending) return
  const hasDied = ending.outcome === "failed" || ending.outcome === "gone"
  const ended = { ...latest, ending: { ...ending, at: change.tx.now } }
  await updateTurns(change, member, { latest: ended, ...(!hasDied && { lostMail: [] }) })
}
