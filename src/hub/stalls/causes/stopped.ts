import type { Context } from "../../team/context.js"
import { blockedReason } from "../../team/hosting.js"
import { hasBackgroundJob, isAttended, isMoving } from "../activity.js"
import type { Agent } from "../agents.js"
import type { Check } from "../context.js"
import { type Diagnosis, GATHER_FOR, listWork, peekAt } from "../diagnosis.js"
import { hasWork, isWaiting } from "../workloads.js"

/** The agent has work, is in no turn, and nothing is going to start one. */
export async function stopped(check: Check, agent: Agent): Promise<Diagnosis | null> {
  const { member, presence, work, blockedOn } = agent
  const { session, idleSince } = presence
  if (!hasWork(work)) return null
  if (idleSince === undefined) return notRun(check, agent)
  if (blockedOn.length > 0 || member.turns.failure || (await isMoving(check, agent))) return null
  const since = Math.max(idleSince, session?.openedAt ?? 0, agent.workSince)
  return notWoken(check, agent, since) ?? leftUnfinished(check, agent, since)
}

/** A hosted agent that no hub will run. What waits for trust or for its budget is on the humans' list already. */
function notRun({ tx, settings }: Context, { member, work, workSince, runner }: Agent): Diagnosis | null {
  const blocked = runner === "engine" ? blockedReason(member, tx.now) : null
  if (blocked?.code !== "no_hub" && blocked?.code !== "wake_off") return null
  const startsAt = workSince + settings.timing.nudge
  const detail = `has ${listWork(work)} to do, but is ${blocked.why}`
  return { cause: "stopped", since: workSince, startsAt, detail, command: "earshot status", reportAt: startsAt }
}

/** New work waits for a window that mail can't wake. */
function notWoken({ settings }: Context, agent: Agent, since: number): Diagnosis | null {
  const { presence, work, whyNoWake } = agent
  const hasNewWork = work.assigned.length > 0 || work.owed.some(({ isRead }) => !isRead)
  if (!whyNoWake || !hasNewWork) return null
  const startsAt = since + settings.timing.nudge
  return {
    cause: "stopped",
    since,
    startsAt,
    detail: `is idle with ${listWork(work)} waiting, and can't be woken, since ${whyNoWake}`,
    command: peekAt(agent),
    reportAt: startsAt,
    isListed: Boolean(presence.session?.wake?.report),
  }
}

/** Its turn has ended with a task active or a request unanswered, and it waits for nothing. */
function leftUnfinished({ settings }: Context, agent: Agent, since: number): Diagnosis | null {
  const { work, runner } = agent
  const { session } = agent.presence
  // A request that an interrupted turn has put back wakes nobody.
  const unanswered = session ? work.owed.filter(({ isRead, isReturned }) => isRead || isReturned) : []
  if (work.active.length + unanswered.length === 0 || isWaiting(work) || hasBackgroundJob(agent)) return null
  // A program may well wait for mail while it works, so it gets as long as a person does.
  const startsAt = runner === "caller" || isAttended(agent) ? since + settings.timing.nudge : since
  const what = listWork({ ...work, assigned: [], owed: unanswered })
  // The stop hook tells an asker whose request is passed over twice.
  const toldAskers = unanswered.filter(({ id }) => session?.reminders[id] === 2).map(({ asker }) => asker)
  return {
    cause: "stopped",
    since,
    startsAt,
    detail: `${runner === "caller" ? "waits for mail" : "has stopped"} with ${what} unfinished`,
    quote: session?.lastText,
    command: peekAt(agent),
    reportAt: Math.max(startsAt, since + GATHER_FOR),
    informed: work.active.length > 0 ? [] : toldAskers,
  }
}
