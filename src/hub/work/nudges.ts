import { taskNudged } from "../../contract/events/work.js"
import { formatDuration } from "../../core/duration.js"
import { quoting } from "../mail/quotes.js"
import { cancelTimer, setTimer } from "../store/timers.js"
import { isUnableToAct } from "../team/ability.js"
import type { WriteContext } from "../team/context.js"
import { isDown } from "../team/launch-state.js"
import { presenceOf, whyNoWake } from "../team/presence.js"
import { hasRole, type Teammate } from "../team/teammate.js"
import { quoteTitle } from "./authorship.js"
import { canClaim, ownedFirst } from "./board.js"
import { decidersOrHumans, notify } from "./notify.js"
import { formatTaskId, type Nudge, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"

// The Nudge Rule. A task that has waited for `timing.nudge` gets one nudge, to one idle agent. If it is still unclaimed
// after as long again, the lead is told once. The check runs when the board changes, when an agent goes idle, and when
// the nudge timer is due.

export const NUDGE_TIMER = { kind: "nudge", subject: 0 }

export async function checkNudges(context: WriteContext): Promise<void> {
  const { tx, settings } = context
  const tasks = await unfinishedTasks(tx)
  const waiting = tasks
    .filter(({ state, readySince, nudge }) => state === "open" && readySince !== null && !nudge?.isReported)
    .sort(ownedFirst)
  if (waiting.length === 0 || settings.discipline === "off") return

  const nudged = new Set(waiting.flatMap(({ nudge }) => nudge?.member ?? []))
  const idle = idleAgents(context, tasks).filter(({ member }) => !nudged.has(member.id))
  const dueTimes: number[] = []
  for (const task of waiting) {
    const due = task.nudge ? await reportIfIgnored(context, task, task.nudge) : await nudgeIfDue(context, task, idle)
    if (due !== null) dueTimes.push(due)
  }
  await (dueTimes.length > 0 ? setTimer(tx, NUDGE_TIMER, Math.min(...dueTimes)) : cancelTimer(tx, NUDGE_TIMER))
}

interface IdleAgent {
  member: Teammate
  since: number
  isWakeable: boolean
}

/** Agents that can act come first, then those with no active task, and then whoever has been idle longest. */
function idleAgents(context: WriteContext, tasks: readonly StoredTask[]): IdleAgent[] {
  const isHeld = ({ since }: IdleAgent) => Number(since > context.tx.now)
  const isOccupied = ({ member }: IdleAgent) =>
    Number(tasks.some(({ owner, state }) => owner === member.id && state === "active"))
  return context.roster.agents
    .filter(({ paused, rest }) => !paused && !rest)
    .flatMap((member) => {
      const { idleSince, session } = presenceOf(context, member)
      const isWakeable = !session || !whyNoWake(context, member, session)
      // An agent that waits for its next try counts as idle from then on.
      const retryAt = member.turns.failure?.retryAt ?? 0
      if (idleSince === undefined || (isUnableToAct(context, member) && retryAt <= context.tx.now)) return []
      return { member, since: Math.max(idleSince, retryAt), isWakeable }
    })
    .sort((a, b) => isHeld(a) - isHeld(b) || isOccupied(a) - isOccupied(b) || a.since - b.since)
}

/** Removes the chosen agent from `idle`, so that each task nudges another. Returns when to check again. */
async function nudgeIfDue(context: WriteContext, task: StoredTask, idle: IdleAgent[]): Promise<number | null> {
  const { tx, settings } = context
  for (const [index, { member, since, isWakeable }] of idle.entries()) {
    // A free task is not offered to its creator or to a lead, who hand out the work.
    const isEligible = task.owner !== null || (isWakeable && member.id !== task.creator && !hasRole(member, ["lead"]))
    if (!isEligible || !(await canClaim(context, member, task))) continue
    idle.splice(index, 1)
    const due = Math.max(since, task.readySince ?? 0) + settings.timing.nudge
    if (due > tx.now) return due

    await updateTask(tx, task, { nudge: { member: member.id, at: tx.now, isReported: false } })
    tx.emit(taskNudged, {}, { task: formatTaskId(task), to: member.name })
    const how = task.owner === null ? "with no owner" : "assigned to you and unclaimed"
    const text = quoting`Nudge Rule: ${quoteTitle(task)} is waiting, ${how}.`
    await notify(context, [member], task, text, { kind: "message" })
    return tx.now + settings.timing.nudge
  }
  return null
}

async function reportIfIgnored(context: WriteContext, task: StoredTask, nudge: Nudge): Promise<number | null> {
  const { tx, roster, settings } = context
  const member = roster.get(nudge.member)
  const due = nudge.at + settings.timing.nudge
  if (member.paused || isDown(member)) return null
  if (due > tx.now) return due
  await updateTask(tx, task, { nudge: { ...nudge, isReported: true } })
  const text = quoting`Nudge Rule: ${quoteTitle(task)} is still unclaimed, ${formatDuration(tx.now - nudge.at)} after ${member.name} was nudged.`
  await notify(context, decidersOrHumans(context, task, member), task, text)
  return null
}
