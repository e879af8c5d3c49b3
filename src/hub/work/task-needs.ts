import { memberInterrupted } from "../../contract/events/character.js"
import { messageDelivered } from "../../contract/events/mail.js"
import { activityChanged } from "../../contract/events/team.js"
import { taskBlocked, taskChanged, taskFinished, taskUnblocked } from "../../contract/events/work.js"
import { taskId } from "../../contract/task.js"
import { busyMembers, characterRulesFor, conditionOf } from "../character/condition.js"
import { isHard, taskCost } from "../character/needs.js"
import { sendStatusLine } from "../character/status-lines.js"
import { updateNeeds } from "../character/update-needs.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { contentOf, findMessage, loadMessage } from "../mail/messages.js"
import { type Context, optionalReaction, type Reaction, type WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { escapeQuotingText, quoteResult, quoteTitle } from "./authorship.js"
import { viewTask } from "./task-view.js"
import { activeTasksOf, findUnfinished, formatTaskId, requireTask, type StoredTask } from "./tasks.js"

// What tasks do to an agent's needs.

const MAX_INTENTS = 200

export const taskNeedsReactions: Reaction[] = [
  optionalReaction(taskFinished, async (context, { task }, _, actor) => {
    const finished = await requireTask(context.tx, taskId.parse(task))
    // A task that a human closed costs its owner nothing.
    if (finished.owner !== null && finished.owner === actor)
      await applyTaskCost(context, finished, context.roster.get(actor))
  }),
  optionalReaction(taskBlocked, (context, { task }) => changePatience(context, task, "setback")),
  optionalReaction(taskUnblocked, (context, { task }) => changePatience(context, task, "unblocked")),
  optionalReaction(messageDelivered, async (context, { attempt }, message, reader) => {
    if (attempt > 1 || message === null || reader === null || !context.settings.character) return
    // Equal unlogged events count once, so messages that are taken together are one interruption.
    if (await interrupts(context, message, reader)) context.tx.emit(memberInterrupted, {}, { memberId: reader })
  }),
  optionalReaction(activityChanged, (context, { memberId }) => updateIsBusy(context, memberId)),
  optionalReaction(taskChanged, async (context, { number }) => {
    const owner = (await findUnfinished(context.tx, number))?.owner
    for (const id of new Set([...(await busyMembers(context.tx)), ...(owner ? [owner] : [])]))
      await updateIsBusy(context, id)
  }),
]

async function applyTaskCost(context: WriteContext, task: StoredTask, member: Teammate): Promise<void> {
  const rules = characterRulesFor(context, member)
  if (!rules) return
  const { complexity, intent } = task
  const { intents } = await conditionOf(context.tx, member.id)
  const { progress } = await viewTask(context, task)
  const isFailure = task.state === "failed"
  const isWithOthers =
    Boolean(task.handoff || task.reviews || task.revises) || progress.some(({ from }) => from !== member.name)
  const isSwitch = intent !== null && intent !== (intents.at(-1) ?? intent)
  const isNewIntent = intent !== null && !intents.includes(intent)
  const cost = taskCost({ complexity, isFailure, isWithOthers, isSwitch, isNewIntent }, rules)
  if (!isFailure && isHard(complexity)) {
    const [title, result] = [escapeQuotingText(quoteTitle(task)), escapeQuotingText(quoteResult(task))]
    const occasion = task.verdict === "needs_iteration" ? "needsIteration" : "success"
    await sendStatusLine(context, member, occasion, { task: title, result })
  }
  const latest = intent === null ? intents : [...intents.filter((earlier) => earlier !== intent), intent]
  await updateNeeds(context, member.id, cost, { intents: latest.slice(-MAX_INTENTS) })
}

async function changePatience(context: WriteContext, id: string, by: "setback" | "unblocked"): Promise<void> {
  const { owner } = await requireTask(context.tx, taskId.parse(id))
  if (owner !== null) await updateNeeds(context, owner, { patience: context.settings.character?.patience[by] })
}

/** Wake mail interrupts a task, unless it is about that task or answers the agent's own message. */
async function interrupts({ tx }: Context, seq: number, reader: number): Promise<boolean> {
  const active = await activeTasksOf(tx, reader)
  if (active.length === 0) return false
  const message = await loadMessage(tx, seq)
  const { ref } = contentOf(message)
  if (active.some((task) => ref?.type === "task" && ref.value === formatTaskId(task))) return false
  if (active.every(({ claimedAt }) => message.sent_at < (claimedAt ?? 0))) return false
  if (message.reply_to !== null && (await findMessage(tx, message.reply_to))?.sender === reader) return false
  return (await deliveriesOf(tx, seq)).some(({ recipient, mode }) => recipient === reader && mode === "wake")
}

/** A coding client reports its state. Any other agent is busy if it has an active task and isn't waiting for mail. */
async function updateIsBusy(context: WriteContext, id: number): Promise<void> {
  const { tx, roster, sessions, lastSeen } = context
  if (!characterRulesFor(context, roster.get(id))) return
  const session = sessions.of(id)
  const isBusy = session
    ? session.state === "working"
    : lastSeen.idleSince(id) === undefined && (await activeTasksOf(tx, id)).length > 0
  if (isBusy !== (await conditionOf(tx, id)).isBusy) await updateNeeds(context, id, {}, { isBusy })
}
