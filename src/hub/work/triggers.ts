import { priorityRank } from "../../contract/kinds.js"
import { listed } from "../../core/text.js"
import { quoting } from "../mail/quotes.js"
import type { WriteContext } from "../team/context.js"
import { hasRole, type Teammate } from "../team/teammate.js"
import { quoteBlockReason, quoteField, quoteResult, quoteTitle } from "./authorship.js"
import { activeExcept, decidersOrHumans, notify, sendOnBehalf } from "./notify.js"
import type { StoredTask } from "./tasks.js"

// What the hub sends on a member's behalf. Each can be changed or switched off under `triggers` in the settings.

export async function announceOwner(
  context: WriteContext,
  task: StoredTask,
  owner: Teammate,
  actor: Teammate,
): Promise<void> {
  const { announce } = context.settings.triggers
  if (!announce || priorityRank(task.priority) > priorityRank(announce.priority)) return
  const agents = context.roster.active.filter(
    (member) => !member.human && (!announce.roles || hasRole(member, announce.roles)),
  )
  const text = quoting`${owner.name} owns the ${task.priority}-priority task ${quoteTitle(task)}.`
  await sendOnBehalf(context, task, {
    from: owner,
    to: activeExcept(agents, owner, actor),
    kind: "heads_up",
    priority: "high",
    text,
  })
}

export async function thankForHandoff(context: WriteContext, task: StoredTask, finisher: Teammate): Promise<void> {
  if (!context.settings.triggers.thank || !task.handoff) return
  const ending = task.state === "done" ? "It is done" : "It didn't work out"
  const text = quoting`Thanks for handing over ${quoteTitle(task)}. ${ending}: ${quoteResult(task)}`
  await sendOnBehalf(context, task, {
    from: finisher,
    to: activeExcept([context.roster.get(task.handoff.from)], finisher),
    kind: "gratitude",
    text,
  })
}

/** Returns who was woken. */
export async function askToVerify(context: WriteContext, task: StoredTask, finisher: Teammate): Promise<Teammate[]> {
  const { verify } = context.settings.triggers
  if (!verify || task.state !== "done" || !verify.intent.includes(task.intent ?? "") || hasRole(finisher, verify.roles))
    return []
  const to = activeExcept(
    context.roster.active.filter((member) => hasRole(member, verify.roles)),
    finisher,
  )
  const intent = quoteField(task, "intent", task.intent ?? "")
  const text = quoting`The ${intent} task ${quoteTitle(task)} is done, and ready to verify: ${quoteResult(task)}`
  const { refusal } = await sendOnBehalf(context, task, { from: finisher, to, kind: "heads_up", mode: "wake", text })
  if (refusal === null) return to
  const deciders = decidersOrHumans(context, task, finisher)
  const names = listed(to.map(({ name }) => name))
  await notify(
    context,
    deciders,
    task,
    quoting`${quoteTitle(task)} is done, but the call to verify it didn't reach ${names}, since ${refusal}`,
  )
  return deciders
}

/** Returns the alert or why it was refused, and whom it was for. */
export async function alertAffected(
  context: WriteContext,
  task: StoredTask,
  blocker: Teammate,
  affected: readonly Teammate[],
) {
  const { alert } = context.settings.triggers
  const to = alert
    ? activeExcept([...affected, ...context.roster.active.filter((member) => hasRole(member, alert.roles))], blocker)
    : []
  const text = quoting`${quoteTitle(task)} is blocked: ${quoteBlockReason(task)}`
  return { to, ...(await sendOnBehalf(context, task, { from: blocker, to, kind: "blocker_alert", text })) }
}
