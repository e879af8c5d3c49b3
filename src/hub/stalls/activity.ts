import { hasWakeMail } from "../mail/take.js"
import type { Context } from "../team/context.js"
import { blockedReason } from "../team/hosting.js"
import type { ClientFailure } from "../team/turn-state.js"
import { isModelDriven } from "../turns/answers.js"
import { hasMailForTurn } from "../turns/batch.js"
import type { Agent } from "./agents.js"
import type { Check } from "./context.js"

// What an agent is up to, in the terms that all causes of a stall share.

/** Whether the agent is in a turn that shows signs of life, or mail is about to start one. */
export async function isMoving(check: Check, agent: Agent): Promise<boolean> {
  const { member, presence, runner, blockedOn, whyNoWake } = agent
  if (blockedOn.length > 0) return false
  if (presence.state === "waiting") return true
  if (presence.state === "working")
    return runner !== "client" || !check.schedule.hasCome(silentAt(check, quietSince(agent)))
  if (presence.idleSince === undefined || whyNoWake || blockedReason(member, check.tx.now)) return false
  return runner === "engine" ? hasMailForTurn(check, member) : hasWakeMail(check, member)
}

/** A client that has named the time of its next try owes no sign of life before then. */
export function quietSince({ presence }: Agent): number {
  return Math.max(presence.lastSeen ?? 0, presence.session?.retrying?.until ?? 0)
}

/** When being quiet becomes a stall. Time in which no hub was listening proves nothing. */
export function silentAt({ awakeSince, settings }: Context, since: number): number {
  return Math.max(since, awakeSince) + settings.timing.silent
}

/** Whether the agent would see a notice soon. A hosted program is given none. */
export function isReachable({ member, presence: { state }, runner, isExcused, whyNoWake }: Agent): boolean {
  if (isExcused || (runner === "engine" && !isModelDriven(member))) return false
  return state === "idle" ? !whyNoWake : state !== "offline"
}

/** Whether a person may still be at the agent's window. */
export function isAttended({ member, presence: { session } }: Agent): boolean {
  const { latest } = member.turns
  if (!session) return false
  // It has had no turn since it was opened or cleared.
  if (!session.hasHadTurn || !latest?.ending || latest.ending.at < session.openedAt) return true
  return latest.trigger === "person" || latest.ending.outcome === "interrupted" || latest.ending.outcome === "gone"
}

/** When the agent, being idle, counts as left alone. A person at its window gets `timing.nudge` to say more. */
export function leftAloneAt({ settings }: Context, agent: Agent): number {
  return (agent.presence.idleSince ?? 0) + (isAttended(agent) ? settings.timing.nudge : 0)
}

/** A failure is on record until a tool call has ended. But an agent that is blocked in one has heard from its model. */
export function standingFailure({ member, blockedOn }: Agent): ClientFailure | null {
  return blockedOn.length > 0 ? null : (member.turns.failure ?? null)
}

export function hasBackgroundJob({ member }: Agent): boolean {
  return member.turns.latest?.ending?.hasBackgroundJob ?? false
}

export function hasAskedHuman({ roster }: Context, { work }: Agent): boolean {
  return work.asked.some(({ recipient }) => roster.get(recipient).human)
}
