import { rankOf } from "../mail/kinds.schema.js"
import type { Change } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { hasRole } from "../team/teammate.js"
import type { StoredTask } from "./tasks.js"
import { except, excerpt, nameOf, writeFor } from "./telling.js"

// What the hub sends on a member's behalf. Each can be changed or switched off under `triggers` in the settings.

export async function announceOwner(change: Change, task: StoredTask, owner: Teammate, actor: Teammate): Promise<void> {
  const { announce } = change.settings.triggers
  if (!announce || rankOf(task.priority) > rankOf(announce.priority)) return
  const agents = change.roster.active.filter(
    (member) => !member.human && (!announce.roles || hasRole(member, announce.roles)),
  )
  const text = `${owner.name} owns the ${task.priority}-priority task ${nameOf(task)}.`
  await writeFor(change, task, {
    from: owner,
    to: except(agents, owner, actor),
    kind: "heads_up",
    priority: "high",
    text,
  })
}

export async function thankForHandoff(change: Change, task: StoredTask, finisher: Teammate): Promise<void> {
  if (!change.settings.triggers.thank || !task.handoff) return
  const text =
    task.state === "done"
      ? `Thanks for handing over ${nameOf(task)}. It is done: ${excerpt(task.result)}`
      : `Thanks for handing over ${nameOf(task)}. It didn't work out: ${excerpt(task.result)}`
  await writeFor(change, task, {
    from: finisher,
    to: except([change.roster.get(task.handoff.from)], finisher),
    kind: "gratitude",
    text,
  })
}

/** Returns who was woken. */
export async function askToVerify(change: Change, task: StoredTask, finisher: Teammate): Promise<Teammate[]> {
  const { verify } = change.settings.triggers
  if (!verify || task.state !== "done" || !verify.intent.includes(task.intent ?? "") || hasRole(finisher, verify.roles))
    return []
  const to = except(
    change.roster.active.filter((member) => hasRole(member, verify.roles)),
    finisher,
  )
  const text = `The ${task.intent} task ${nameOf(task)} is done, and ready to verify: ${excerpt(task.result)}`
  return (await writeFor(change, task, { from: finisher, to, kind: "heads_up", mode: "wake", text })) ? to : []
}

/** Returns the alert, and who got it. */
export async function alertAffected(
  change: Change,
  task: StoredTask,
  blocker: Teammate,
  why: string,
  affected: readonly Teammate[],
) {
  const { alert } = change.settings.triggers
  const to = alert
    ? except([...affected, ...change.roster.active.filter((member) => hasRole(member, alert.roles))], blocker)
    : []
  const receipt = await writeFor(change, task, {
    from: blocker,
    to,
    kind: "blocker_alert",
    text: `${nameOf(task)} is blocked: ${excerpt(why, 400)}`,
  })
  return { message: receipt?.event ?? null, to: receipt ? to : [] }
}
