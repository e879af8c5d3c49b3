import { taskGivenBack, taskHandedOff } from "../../contract/events/work.js"
import type { Receipt } from "../../contract/message.js"
import type { DataQuote } from "../../contract/quote.js"
import { EarshotError } from "../../core/errors.js"
import { standInFor } from "../character/stand-ins.js"
import { contentOf, findMessage, loadMessage } from "../mail/messages.js"
import { quoting } from "../mail/quotes.js"
import { isUnanswered } from "../mail/requests.js"
import { withdrawMessage } from "../mail/withdraw.js"
import type { WriteCall, WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { activeFields, assign, unclaimedFields, updateReadiness } from "./assignment.js"
import { describeBlock, quoteTitle, sourcesOf } from "./authorship.js"
import { unmetDependencies } from "./dependencies.js"
import { formatHandoff } from "./handoff-wording.js"
import { activeExcept, decidersOrHumans, notify, ownerOf, sendOnBehalf } from "./notify.js"
import { isUnseen, releaseTask } from "./owner-mail.js"
import { requireCanManageTask } from "./permissions.js"
import { endReservationsOf } from "./reservations.js"
import { describeRedirect, redirectTask } from "./resting-owners.js"
import { latestNotes, viewTask } from "./task-view.js"
import { formatTaskId, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"
import { announceOwner } from "./triggers.js"

// A handoff moves the task at once, and sends the new owner a request. Claiming the task answers that request. If the
// request is rejected or withdrawn first, the task goes back.

const NOTES_INCLUDED = 5

export async function handOff(
  call: WriteCall,
  task: StoredTask,
  note: { to: string; text: string; evidence?: string; primer?: string },
): Promise<Receipt> {
  const { tx, roster, speaker } = call
  requireCanManageTask(call, task, "hand off")
  const id = formatTaskId(task)
  const intended = roster.requireActive(note.to)
  const standIn =
    standInFor(call, intended)?.id === task.owner ? undefined : await redirectTask(call, task, intended, speaker)
  const to = standIn ?? intended
  if (to.id === speaker.id || to.id === task.owner)
    throw new EarshotError("conflict", `${id} can't be handed to ${to.name}, who has it or is handing it off.`)

  await releaseTask(call, task, speaker, quoting`${speaker.name} has handed ${quoteTitle(task)} to ${to.name}.`)
  const assignment = { by: speaker.id, at: tx.now, isTold: true, message: null }
  const passed = await updateTask(tx, task, { ...unclaimedFields(task), owner: to.id, assignment })
  const view = await viewTask(call, passed, NOTES_INCLUDED)
  // Its code is told in the text.
  const data = {
    task: withoutBlanks({ ...view, code: null, check: null }),
    evidence: note.evidence,
    primer: note.primer,
  }
  const notes = await latestNotes(tx, task, NOTES_INCLUDED)
  const { text, quotes } = await formatHandoff(call, task, notes, to, note)
  const copied: DataQuote[] = [
    { of: [{ member: speaker.id, task: task.number }], path: [] },
    ...(["title", "text", "intent"] as const).map((field) => ({
      of: sourcesOf(task, field),
      path: ["data", "task", field],
    })),
    { of: task.block ? sourcesOf(task, "block") : [], path: ["data", "task", "blocker"] },
    ...notes.map(({ of }, index) => ({ of, path: ["data", "task", "progress", index, "text"] })),
  ]
  const receipt = await call.sendMessage(
    { ...call, quotes: [...quotes, ...copied] },
    { to: [to.name], kind: "handoff", priority: task.priority, text, data, ref: { type: "task", value: id } },
  )

  const formerState = task.claimedAt !== null && task.owner === speaker.id ? "active" : "open"
  const takenFrom = task.owner === speaker.id ? undefined : task.owner
  await updateTask(tx, task, {
    handoff: { from: speaker.id, message: receipt.event, formerState, isAccepted: false, takenFrom },
  })
  tx.emit(taskHandedOff, { actor: speaker, message: { seq: receipt.event, id: receipt.id } }, { task: id, to: to.name })
  await announceOwner(call, passed, to, speaker)
  return standIn ? { ...receipt, notes: [describeRedirect(call, intended, standIn), ...receipt.notes] } : receipt
}

/** Drops nulls and empty lists, since the data goes into a model's context. */
function withoutBlanks(view: object): object {
  return Object.fromEntries(
    Object.entries(view).filter(([, value]) => value !== null && !(Array.isArray(value) && value.length === 0)),
  )
}

/** Answers the handoff of a claimed task. The answer is quiet, since the former owner has nothing to do. */
export async function acceptHandoff(call: WriteCall, task: StoredTask): Promise<StoredTask> {
  const { tx, roster, speaker } = call
  if (!task.handoff || task.handoff.isAccepted) return task
  const accepted = await updateTask(tx, task, { handoff: { ...task.handoff, isAccepted: true } })
  const request = await loadMessage(tx, task.handoff.message)
  if (!isUnanswered(request)) return accepted
  const text = quoting`${speaker.name} has claimed ${quoteTitle(task)}.`
  const answer = { from: speaker, to: [roster.get(task.handoff.from)], replyTo: request.id, text }
  const { message } = await sendOnBehalf(call, task, { ...answer, kind: "response", mode: "quiet" })
  // If a rule refuses the answer, the handoff must not time out as if nobody had taken the task.
  if (message === null) await withdrawMessage(call, request, SYSTEM_MEMBER)
  return accepted
}

/** A rejection counts until the task is claimed, even if another reply has answered the handoff before it. */
export async function takeBackRejected(context: WriteContext, seq: number): Promise<void> {
  const { reply_to, sender } = await loadMessage(context.tx, seq)
  const request = reply_to === null ? undefined : await findMessage(context.tx, reply_to)
  if (!request || isUnanswered(request)) return
  const task = await taskOfPendingHandoff(context, request.seq)
  if (!task || task.owner === null) return
  // Any human may decline what was handed to one of them.
  const isBetweenHumans = [sender, task.owner].every((id) => context.roster.get(id).human) && sender !== request.sender
  if (task.owner === sender || isBetweenHumans) await giveBack(context, task)
}

export async function takeBackWithdrawn(context: WriteContext, seq: number): Promise<void> {
  const task = await taskOfPendingHandoff(context, seq)
  if (!task?.handoff) return
  if (!contentOf(await loadMessage(context.tx, seq)).erased) return giveBack(context, task)
  // Erasing a handoff removes its text, but leaves the task with the new owner.
  await updateTask(context.tx, task, { handoff: null })
  if (!(await isUnseen(context, seq))) return
  const text = quoting`${context.roster.get(task.handoff.from).name} has handed ${formatTaskId(task)} to you. The message was erased, so see the task.`
  await notify(context, activeExcept([ownerOf(context, task)]), task, text, { kind: "message" })
}

async function taskOfPendingHandoff({ tx }: WriteContext, message: number): Promise<StoredTask | undefined> {
  return (await unfinishedTasks(tx)).find(({ handoff }) => handoff?.message === message && !handoff.isAccepted)
}

async function giveBack(context: WriteContext, task: StoredTask): Promise<void> {
  const { tx, roster } = context
  if (!task.handoff) return
  const request = await loadMessage(tx, task.handoff.message)
  await endReservationsOf(context, task)
  const from = roster.get(task.handoff.from)
  const { takenFrom } = task.handoff
  if (takenFrom !== undefined && !from.retired) {
    const owner = takenFrom === null || roster.get(takenFrom).retired ? null : roster.get(takenFrom)
    await assign(context, await updateTask(tx, task, { handoff: null }), owner, from)
    await updateReadiness(context, null, task)
    const text = quoting`${quoteTitle(task)} ${owner ? `is back with ${owner.name}` : "has no owner again"}.`
    await notify(context, [from], task, text, { mode: "quiet" })
    return
  }
  const mayGoOn =
    !from.retired && task.handoff.formerState === "active" && (await unmetDependencies(tx, task.after)).length === 0
  await updateTask(tx, task, {
    ...unclaimedFields(task),
    ...(mayGoOn && activeFields(task)),
    codeStart: mayGoOn && task.codeStart?.member === from.id ? { ...task.codeStart, isOver: false } : task.codeStart,
    claimedAt: mayGoOn ? tx.now : null,
    owner: from.retired ? null : from.id,
    assignment: from.retired ? null : { by: from.id, at: tx.now, isTold: true, message: null },
    handoff: null,
  })
  tx.emit(taskGivenBack, { message: request }, { task: formatTaskId(task), to: from.name })
  await updateReadiness(context, null, task)
  if (from.retired) {
    const text = quoting`${quoteTitle(task)} has no owner now: its handoff came to nothing, and ${from.name} has retired.`
    await notify(context, decidersOrHumans(context, task, null), task, text)
  } else if (task.block) {
    const text = quoting`${quoteTitle(task)} is yours again. ${describeBlock(task)}`
    await notify(context, [from], task, text, { mode: "quiet" })
  }
}
