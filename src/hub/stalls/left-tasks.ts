import type { Context } from "../team/context.js"
import { isDown } from "../team/launch-state.js"
import { presenceOf } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import { decidersOf, ownerOf } from "../work/notify.js"
import { type StoredTask, unfinishedTasks } from "../work/tasks.js"
import { pastTime } from "./workloads.js"

// The tasks that nobody is working on, and that won't move until somebody decides.

export interface LeftTask {
  task: StoredTask
  /** When it has been left for long enough to be raised. */
  leftAt: number
}

/** The Nudge Rule gets its turn first, which begins at `idleSince`, when the agents have become idle. */
export async function leftTasks(context: Context, idleSince = 0): Promise<LeftTask[]> {
  const { tx } = context
  return (tx.team.paused ? [] : await unfinishedTasks(tx)).flatMap((task) => {
    const leftAt = leftAtOf(context, task, idleSince)
    return leftAt === null ? [] : { task, leftAt }
  })
}

/** Null for a task that needs nobody's decision: it is under way, or comes after another, or is a human's. */
function leftAtOf(context: Context, task: StoredTask, idleSince: number): number | null {
  const { state, block, readySince, assignment, nudge } = task
  const { now } = context.tx
  const { timing } = context.settings
  const owner = ownerOf(context, task)
  if (state === "active" || state === "checking") return null
  if (owner && (owner.human || owner.paused || owner.rest || isDown(owner))) return null
  // A blocked task that no agent can decide about is on the humans' list already.
  if (block) return decidersOf(context, task, owner).some(({ human }) => !human) ? pastTime(block.at, now) : null
  if (readySince === null) return task.deadEnds?.length ? pastTime(task.createdAt, now) : null
  return nudge ? nudge.at + timing.nudge : Math.max(readySince, assignment?.at ?? 0, idleSince) + 2 * timing.nudge
}

/** The tasks that have no owner, while no agent is there to take them. No member is stalled, so nothing is stored. */
export async function unattendedTasks(context: Context): Promise<LeftTask[]> {
  const hasFreeTask = (await unfinishedTasks(context.tx)).some(({ owner }) => owner === null)
  if (!hasFreeTask || context.roster.agents.some((member) => isDown(member) || couldTakeTask(context, member)))
    return []
  return (await leftTasks(context)).filter(({ task }) => task.owner === null)
}

/** An agent that is blocked in `task wait` is running, but takes none. */
function couldTakeTask(context: Context, member: Teammate): boolean {
  const isBlocked = context.waits.reasonsOf(member.id).some((reason) => reason.for === "tasks")
  return !isBlocked && presenceOf(context, member).state !== "offline"
}
