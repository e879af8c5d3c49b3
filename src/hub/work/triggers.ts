import { rankOf } from "../../contract/kinds.js"
import { listed } from "../../core/text.js"
import { worded } from "../mail/quotes.js"
import type { Change } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { hasRole } from "../team/teammate.js"
import { blockerOf, quoteField, resultOf, titleOf } from "./authorship.js"
import { decidersOrHumans, except, tell, writeFor } from "./notify.js"
import type { StoredTask } from "./tasks.js"

// What the hub sends on a member's behalf. Each can be changed or switched off under `triggers` in the settings.

export async function announceOwner(change: Change, task: StoredTask, owner: Teammate, actor: Teammate): Promise<void> {
  const { announce } = change.settings.triggers
  if (!announce || rankOf(task.priority) > rankOf(announce.priority)) return
  const agents = change.roster.active.filter(
    (member) => !member.human && (!announce.roles || hasRole(member, announce.roles)),
  )
  const text = worded`${owner.name} owns the ${task.priority}-priority task ${titleOf(task)}.`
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
  const ending = task.state === "done" ? "It is done" : "It didn't work out"
  const text = worded`Thanks for handing over ${titleOf(task)}. ${ending}: ${resultOf(task)}`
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
  const intent = quoteField(task, "intent", task.intent ?? "")
  const text = worded`The ${intent} task ${titleOf(task)} is done, and ready to verify: ${resultOf(task)}`
  const { refusal } = await writeFor(change, task, { from: finisher, to, kind: "heads_up", mode: "wake", text })
  if (refusal === null) return to
  const deciders = decidersOrHumans(change, task, finisher)
  const names = listed(to.map(({ name }) => name))
  await tell(
    change,
    deciders,
    task,
    worded`${titleOf(task)} is done, but the call to verify it didn't reach ${names}, since ${refusal}`,
  )
  return deciders
}

/** Returns the alert or why it was refused, and whom it was for. */
export async function alertAffected(
  change: Change,
  task: StoredTask,
  blocker: Teammate,
  affected: readonly Teammate[],
) {
  const { alert } = change.settings.triggers
  const to = alert
    ? except([...affected, ...change.roster.active.filter((member) => hasRole(member, alert.roles))], blocker)
    : []
  const text = worded`${titleOf(task)} is blocked: ${blockerOf(task)}`
  return { to, ...(await writeFor(change, task, { from: blocker, to, kind: "blocker_alert", text })) }
}
