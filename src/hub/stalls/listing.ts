import type { StoredStall } from "../team/stall-state.js"
import { hasAskedHuman, isMoving, isReachable } from "./activity.js"
import type { Agent } from "./agents.js"
import type { Check } from "./context.js"
import type { Case } from "./diagnosis.js"
import { recordReport, stalledOf } from "./reporting.js"

/** Puts the stalls that agents were told of, and have let stand, onto the humans' list. That costs nobody a turn. */
export async function listIgnored(check: Check, cases: readonly Case[]): Promise<void> {
  for (const one of cases) {
    const { report, listedAt } = stalledOf(check, one).stall
    const { isListed, reportAt, until, needsHuman } = one.diagnosis
    const needsDecision = reportAt !== null && !until
    if (!report || !needsDecision || listedAt !== null || isListed) continue
    if (needsHuman || (await isIgnored(check, report)))
      await recordReport(check, one, check.roster.humans, { listedAt: check.tx.now })
  }
}

async function isIgnored(check: Check, report: NonNullable<StoredStall["report"]>): Promise<boolean> {
  const { agents, roster } = check
  const deciders = report.to.flatMap((id) => agents.get(id) ?? [])
  const able = deciders.filter((agent) => isReachable(agent) && !roster.get(agent.member.id).stall)
  for (const decider of able) if (await mayStillDecide(check, decider, report.at)) return false
  return true
}

/** A decider has `timing.nudge` of being idle, after it was told. */
async function mayStillDecide(check: Check, decider: Agent, toldAt: number): Promise<boolean> {
  const { tx, settings, schedule } = check
  if (hasAskedHuman(check, decider)) return true
  if (await isMoving(check, decider)) {
    // The end of a turn is an event, but a caller's going idle is none.
    if (decider.runner === "caller") schedule.checkAt(tx.now + settings.timing.nudge)
    return true
  }
  return !schedule.hasCome(Math.max(toldAt, decider.presence.idleSince ?? 0) + settings.timing.nudge)
}
