import { priorityRank } from "../../contract/kinds.js"
import { listNames } from "../../contract/wording/names.js"
import { quoting } from "../mail/quotes.js"
import type { SendContext, WriteContext } from "../team/context.js"
import { hasRole, type Teammate } from "../team/teammate.js"
import { quoteBlockReason, quoteField, quoteResult, quoteTitle } from "./authorship.js"
import { activeExcept, decidersOrHumans, membersWithRole, notify, sendOnBehalf } from "./notify.js"
import type { StoredTask } from "./tasks.js"

// Messages that the hub sends on a member's behalf, each configurable under `triggers` in the settings.

export async function announceOwner(
  context: WriteContext,
  task: StoredTask,
  owner: Teammate,
  actor: Teammate,
): Promise<void> {
  const { announce } = context.settings.triggers
  if (!announce || priorityRank(task.priority) > priorityRank(announce.priority)) return
  const members = announce.roles ? membersWithRole(context, announce.roles) : context.roster.active
  const to = activeExcept(members, owner, actor).filter(({ human }) => !human)
  const text = quoting`${owner.name} owns the ${task.priority}-priority task ${quoteTitle(task)}.`
  await sendOnBehalf(context, task, { from: owner, to, kind: "heads_up", priority: "high", text })
}

export async function thankForHandoff(call: SendContext, task: StoredTask): Promise<void> {
  const { roster, settings, speaker } = call
  if (!settings.triggers.thank || !task.handoff) return
  const ending = task.state === "done" ? "It is done" : "It didn't work out"
  const text = quoting`Thanks for handing over ${quoteTitle(task)}. ${ending}: ${quoteResult(task)}`
  const to = activeExcept([roster.get(task.handoff.from)], speaker)
  await sendOnBehalf(call, task, { from: speaker, to, kind: "gratitude", text })
}

/** Returns who was woken. */
export async function askToVerify(call: SendContext, task: StoredTask): Promise<Teammate[]> {
  const { speaker } = call
  const { verify } = call.settings.triggers
  if (!verify || task.state !== "done" || !verify.intent.includes(task.intent ?? "") || hasRole(speaker, verify.roles))
    return []
  const to = membersWithRole(call, verify.roles)
  const intent = quoteField(task, "intent", task.intent ?? "")
  const text = quoting`The ${intent} task ${quoteTitle(task)} is done, and ready to verify: ${quoteResult(task)}`
  // The owner may have retired while the task was being checked, and nothing is sent in a retired member's name.
  if (speaker.retired) return notify(call, to, task, text)
  const { refusal } = await sendOnBehalf(call, task, { from: speaker, to, kind: "heads_up", mode: "wake", text })
  if (refusal === null) return to
  const news = quoting`${quoteTitle(task)} is done, but the call to verify it didn't reach ${listNames(to)}, since ${refusal}`
  return notify(call, decidersOrHumans(call, task, speaker), task, news)
}

/** Returns the recipients, and the alert or why it was refused. */
export async function alertAffected(call: SendContext, task: StoredTask, affected: readonly Teammate[]) {
  const { alert } = call.settings.triggers
  const to = alert ? activeExcept([...affected, ...membersWithRole(call, alert.roles)], call.speaker) : []
  const text = quoting`${quoteTitle(task)} is blocked: ${quoteBlockReason(task)}`
  return { to, ...(await sendOnBehalf(call, task, { from: call.speaker, to, kind: "blocker_alert", text })) }
}
