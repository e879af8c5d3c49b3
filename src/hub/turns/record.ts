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
  const { latest } = change.roster.get(member).turns
  if (trigger === "unknown" && latest && !latest.ending) return
  if (trigger === "mail") await countWake(change, member)
  if (trigger === "person") {
    await resetChainCount(change, member)
    await leaveChain(change, member)
  }
  await updateTurns(change, member, { latest: { id, trigger, beganAt: change.tx.now, ending: null } })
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
  if (latest?.id === id && !latest.ending)
    await updateTurns(change, member, { latest: { ...latest, ending: { ...ending, at: change.tx.now } } })
}
