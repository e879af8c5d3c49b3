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
import type { Context, Reaction, WriteContext } from "../team/context.js"
import { optionalReaction } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { escapeQuotingText, quoteResult, quoteTitle } from "./authorship.js"
import { viewTask } from "./task-view.js"
import type { StoredTask } from "./tasks.js"
import { formatTaskId, requireTask, unfinishedTasks } from "./tasks.js"

// What tasks do to an agent's needs.

const MOST_INTENTS = 200

export const taskNeedsReactions: Reaction[] = [
  optionalReaction(taskFinished, async (change, { task }, _, actor) => {
    const finished = await requireTask(change.tx, numberOf(task))
    // One that a human closed cost its owner nothing.
    if (finished.owner !== null && finished.owner === actor) await payFor(change, finished, change.roster.get(actor))
  }),
  optionalReaction(taskBlocked, (change, { task }) => tryPatience(change, task, "setback")),
  optionalReaction(taskUnblocked, (change, { task }) => tryPatience(change, task, "unblocked")),
  optionalReaction(messageDelivered, async (change, { attempt }, message, reader) => {
    if (attempt > 1 || message === null || reader === null || !change.settings.character) return
    // Equal unlogged events count once, so messages that are taken together are one interruption.
    if (await interrupts(change, message, reader)) change.tx.emit(memberInterrupted, {}, { memberId: reader })
  }),
  optionalReaction(activityChanged, (change, { memberId }) => reviewBusyness(change, memberId)),
  optionalReaction(taskChanged, async (change, { number }) => {
    const owner = (await unfinishedTasks(change.tx)).find((task) => task.number === number)?.owner
    for (const id of new Set([...(await busyMembers(change.tx)), ...(owner ? [owner] : [])]))
      await reviewBusyness(change, id)
  }),
]

function numberOf(id: string): number {
  return taskId.parse(id)
}

async function payFor(change: WriteContext, task: StoredTask, member: Teammate): Promise<void> {
  const rules = characterRulesFor(change, member)
  if (!rules) return
  const { complexity, intent } = task
  const { intents } = await conditionOf(change.tx, member.id)
  const { progress } = await viewTask(change, task)
  const isFailure = task.state === "failed"
  const cost = taskCost(
    {
      complexity,
      isFailure,
      isWithOthers:
        Boolean(task.handoff || task.reviews || task.revises) || progress.some(({ from }) => from !== member.name),
      isSwitch: intent !== null && intent !== (intents.at(-1) ?? intent),
      isNewIntent: intent !== null && !intents.includes(intent),
    },
    rules,
  )
  if (!isFailure && isHard(complexity)) {
    const [title, result] = [escapeQuotingText(quoteTitle(task)), escapeQuotingText(quoteResult(task))]
    const occasion = task.verdict === "needs_iteration" ? "needsIteration" : "success"
    await sendStatusLine(change, member, occasion, { task: title.text, result: result.text }, "", [title, result])
  }
  const latest = intent === null ? intents : [...intents.filter((earlier) => earlier !== intent), intent]
  await updateNeeds(change, member.id, cost, { intents: latest.slice(-MOST_INTENTS) })
}

async function tryPatience(change: WriteContext, id: string, by: "setback" | "unblocked"): Promise<void> {
  const { owner } = await requireTask(change.tx, numberOf(id))
  if (owner !== null) await updateNeeds(change, owner, { patience: change.settings.character?.patience[by] })
}

async function activeTasksOf({ tx }: Context, member: number): Promise<StoredTask[]> {
  return (await unfinishedTasks(tx)).filter(({ owner, state }) => owner === member && state === "active")
}

/** Wake mail that came during a task, and is neither about that task nor an answer that the agent asked for. */
async function interrupts(change: WriteContext, seq: number, reader: number): Promise<boolean> {
  const { tx } = change
  const active = await activeTasksOf(change, reader)
  if (active.length === 0) return false
  const message = await loadMessage(tx, seq)
  const { ref } = contentOf(message)
  if (active.some((task) => ref?.type === "task" && ref.value === formatTaskId(task))) return false
  if (active.every(({ claimedAt }) => message.sent_at < (claimedAt ?? 0))) return false
  if (message.reply_to !== null && (await findMessage(tx, message.reply_to))?.sender === reader) return false
  return (await deliveriesOf(tx, seq)).some(({ recipient, mode }) => recipient === reader && mode === "wake")
}

/** A coding client says when it is at work. Any other agent is, while it has an active task and isn't waiting for mail. */
async function reviewBusyness(change: WriteContext, id: number): Promise<void> {
  const { tx, roster, sessions, lastSeen } = change
  if (!characterRulesFor(change, roster.get(id))) return
  const session = sessions.of(id)
  const isBusy = session
    ? session.state === "working"
    : lastSeen.idleSince(id) === undefined && (await activeTasksOf(change, id)).length > 0
  if (isBusy !== (await conditionOf(tx, id)).isBusy) await updateNeeds(change, id, {}, { isBusy })
}
