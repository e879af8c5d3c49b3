import type { EndedAbsence } from "../../contract/events/character.js"
import { listNames } from "../../contract/wording/names.js"
import { DAY, formatDuration, SECOND } from "../../core/duration.js"
import { counted, listed, percent } from "../../core/text.js"
import { bufferOf } from "../character/buffers.js"
import { currentNeedsAndMood, isOutOfAction } from "../character/condition.js"
import { recordRedirected } from "../character/redirected-work.js"
import { describeAway, standInFor } from "../character/stand-ins.js"
import { sendStatusLine } from "../character/status-lines.js"
import { sendNotice } from "../mail/notices.js"
import { locateQuotes, type QuotingText } from "../mail/quotes.js"
import type { Call, Context, WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { isGuest } from "../team/tokens.js"
import { escapeQuotingText, quoteTitle } from "./authorship.js"
import { taskLabel } from "./notify.js"
import { formatTaskId, loadTasks, requireTask, type StoredTask, tasksFinishedSince, unfinishedTasks } from "./tasks.js"

// Sends new tasks for an agent that rests or is at its rate limit to its buffer, and catches the agent up afterwards.

/** The buffer that would take the task, if `intended` is away. */
export async function standInForTask(
  context: Context,
  task: Pick<StoredTask, "priority" | "follows" | "reviews">,
  intended: Teammate,
  by: Teammate,
): Promise<Teammate | undefined> {
  const buffer = standInFor(context, intended, { isUrgent: task.priority === "urgent" })
  // A revision and its review are no new work: they need what the author and the reviewer know already.
  if (!buffer || [intended.id, buffer.id].includes(by.id) || task.follows !== undefined) return undefined
  const isItsOwnWork = task.reviews !== null && (await requireTask(context.tx, task.reviews)).owner === buffer.id
  return isItsOwnWork ? undefined : buffer
}

/** Like `standInForTask`, and records the task for the catch-up. */
export async function redirectTask(
  context: WriteContext,
  task: StoredTask,
  intended: Teammate,
  by: Teammate,
): Promise<Teammate | undefined> {
  const buffer = await standInForTask(context, task, intended, by)
  if (buffer) await recordRedirected(context, intended.id, { task: task.number })
  return buffer
}

export function describeRedirect(context: Context, intended: Teammate, buffer: Teammate): string {
  return `${describeAway(context, intended)}, so the task goes to its buffer, ${buffer.name}.`
}

/** Whether an assignment to `intended` leaves the task where it is, and with it the owner's claim. */
export async function staysWithOwner(call: Call, task: StoredTask, intended: Teammate | null): Promise<boolean> {
  if ((intended?.id ?? null) === task.owner) return true
  return intended !== null && (await standInForTask(call, task, intended, call.speaker))?.id === task.owner
}

export function describeKept(context: Context, intended: Teammate, task: StoredTask): string {
  const { name } = context.roster.get(task.owner ?? intended.id)
  return `${describeAway(context, intended)}, so ${formatTaskId(task)} stays with its buffer, ${name}, who has it already.`
}

/** The note is quiet, so it comes with the agent's next turn and costs none. */
export async function catchUpAfterRest(context: WriteContext, rest: EndedAbsence): Promise<void> {
  const { tx, roster } = context
  const member = roster.get(rest.memberId)
  if (rest.restedSince !== null) {
    const state = await currentNeedsAndMood(context, member)
    if (!state) return
    // The line is sent in the member's name, so a guest could read about others' tasks in it.
    const trouble = (await isGuest(tx, member)) ? "" : await describeTrouble(context)
    if (!isOutOfAction(context, member))
      await sendStatusLine(context, member, "back", { energy: percent(state.needs.energy), trouble })
  }

  const tasks = await loadTasks(tx, rest.tasks)
  const status = ({ state, owner }: StoredTask) => (owner === null ? state : `${state}, ${roster.get(owner).name}`)
  const taskLines = tasks.map((task) => `${taskLabel(task)} (${status(task)})`)
  const askers = rest.askers.map((id) => roster.get(id))
  const requests = rest.requests > 0 && `${counted(rest.requests, "request")} from ${listNames(askers, "and", 3)}`
  const all = [listed(taskLines, "and", 5), requests].filter(Boolean).join("; ")
  const buffer = bufferOf(context, member)?.name ?? "your buffer"
  const lead =
    rest.restedSince === null
      ? "You were at your rate limit."
      : `Your rest of ${formatDuration(Math.max(SECOND, tx.now - rest.restedSince))} is over.`
  const text = `${lead} ${all ? `What went to ${buffer}: ${all}.` : `Nothing went to ${buffer}.`}`
  await sendNotice(context, { to: [member], kind: "heads_up", text: locateQuotes(text, tasks.map(quoteTitle)) })
}

async function describeTrouble({ tx }: Context): Promise<QuotingText> {
  const title = (task: StoredTask) => escapeQuotingText(quoteTitle(task))
  const failed = (await tasksFinishedSince(tx, tx.now - DAY)).filter(({ state }) => state === "failed").map(title)
  const blocked = (await unfinishedTasks(tx)).filter(({ block }) => block).map(title)
  const sentence = (label: string, titles: QuotingText[]) => {
    const texts = titles.map(({ text }) => text)
    return texts.length > 0 ? [`${label}: ${listed(texts, "and", 4)}.`] : []
  }
  const text = [...sentence("Failed in the last day", failed), ...sentence("Blocked", blocked)].join(" ")
  return locateQuotes(text || "No task is blocked, and none failed in the last day.", [...failed, ...blocked])
}
