import { cameBack } from "../../contract/events/character.js"
import { DAY, formatDuration, SECOND } from "../../core/duration.js"
import { asMarkdownText, counted, listed, percent } from "../../core/text.js"
import { stateOf } from "../character/condition.js"
import { tellHumans } from "../character/lines.js"
import { bufferOf, describeRest, noteCovered, standInFor } from "../character/stand-ins.js"
import { sendNotice } from "../mail/notices.js"
import { containing, type Wording, worded } from "../mail/quotes.js"
import type { Change, Context } from "../team/context.js"
import { colouring } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { isGuest } from "../team/tokens.js"
import { inMarkdown, titleOf } from "./authorship.js"
import { nameOf } from "./notify.js"
import type { StoredTask } from "./tasks.js"
import { loadTasks, requireTask, tasksFinishedSince, unfinishedTasks } from "./tasks.js"

// Tasks for an agent that rests, and what it and the human hear when it is back.

const MOST_NAMED = 3

/** Who would take this task for `meant`, if that is resting. */
export async function standInOn(
  change: Change,
  task: StoredTask,
  meant: Teammate,
  by: Teammate,
): Promise<Teammate | undefined> {
  const buffer = standInFor(change, meant)
  if (!buffer || task.priority === "urgent" || [meant.id, buffer.id].includes(by.id)) return undefined
  const isItsOwnWork = task.reviews !== null && (await requireTask(change.tx, task.reviews)).owner === buffer.id
  return isItsOwnWork ? undefined : buffer
}

/** The same, for when the task really goes to it. */
export async function takeOverFor(
  change: Change,
  task: StoredTask,
  meant: Teammate,
  by: Teammate,
): Promise<Teammate | undefined> {
  const buffer = await standInOn(change, task, meant, by)
  if (buffer) await noteCovered(change, meant.id, { task: task.number })
  return buffer
}

export function describeTakeOver(context: Context, resting: Teammate, buffer: Teammate): string {
  return `${describeRest(context, resting)}, so the task goes to its buffer, ${buffer.name}.`
}

export const welcomeBack = colouring(cameBack, async (change, { memberId, since, tasks, requests, askers }) => {
  const { tx, roster } = change
  const member = roster.get(memberId)
  const state = await stateOf(change, member)
  if (!state) return
  // The line goes out in its name, so a guest could read of others' tasks in it.
  const trouble = (await isGuest(tx, member)) ? worded`` : await knownTrouble(change)
  await tellHumans(change, member, "back", { energy: percent(state.needs.energy), trouble: trouble.text }, "", [
    trouble,
  ])

  const fate = ({ state, owner }: StoredTask) => (owner === null ? state : `${state}, ${roster.get(owner).name}`)
  const coveredTasks = await loadTasks(tx, tasks)
  const covered = coveredTasks.map((task) => `${nameOf(task)} (${fate(task)})`)
  const asked =
    requests > 0
      ? [
          `${counted(requests, "request")} from ${listed(
            askers.map((id) => roster.get(id).name),
            "and",
            MOST_NAMED,
          )}`,
        ]
      : []
  const all = [listed(covered, "and", 5), ...asked].filter(Boolean).join("; ")
  const buffer = bufferOf(change, member)?.name ?? "your buffer"
  const text = `Your rest of ${formatDuration(Math.max(SECOND, tx.now - since))} is over. ${all ? `What went to ${buffer}: ${all}.` : `Nothing went to ${buffer}.`}`
  await sendNotice(change, { to: [member], kind: "heads_up", text: containing(text, coveredTasks.map(titleOf)) })
})

async function knownTrouble({ tx }: Context): Promise<Wording> {
  const failed = (await tasksFinishedSince(tx, tx.now - DAY)).filter(({ state }) => state === "failed")
  const blocked = (await unfinishedTasks(tx)).filter(({ block }) => block)
  const sentence = (label: string, tasks: StoredTask[]) =>
    tasks.length > 0
      ? [
          `${label}: ${listed(
            tasks.map((task) => asMarkdownText(nameOf(task))),
            "and",
            MOST_NAMED + 1,
          )}.`,
        ]
      : []
  const text =
    [...sentence("Failed in the last day", failed), ...sentence("Blocked", blocked)].join(" ") ||
    "No task is blocked, and none failed in the last day."
  return containing(
    text,
    [...failed, ...blocked].map((task) => inMarkdown(titleOf(task))),
  )
}
