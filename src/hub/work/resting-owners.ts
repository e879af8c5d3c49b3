import { memberCameBack } from "../../contract/events/character.js"
import { DAY, formatDuration, SECOND } from "../../core/duration.js"
import { counted, escapeMarkdown, listed, percent } from "../../core/text.js"
import { currentNeedsAndMood } from "../character/condition.js"
import { bufferOf, describeRest, recordRedirected, standInFor } from "../character/stand-ins.js"
import { sendStatusLine } from "../character/status-lines.js"
import { sendNotice } from "../mail/notices.js"
import { locateQuotes, type QuotingText, quoting } from "../mail/quotes.js"
import { type Context, optionalReaction, type WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { isGuest } from "../team/tokens.js"
import { escapeQuotingText, quoteTitle } from "./authorship.js"
import { taskLabel } from "./notify.js"
import { loadTasks, requireTask, type StoredTask, tasksFinishedSince, unfinishedTasks } from "./tasks.js"

// Tasks for an agent that rests, and what it and the human hear when it is back.

const MAX_NAMED = 3

/** Who would take this task for `meant`, if that is resting. */
export async function standInForTask(
  context: WriteContext,
  task: StoredTask,
  meant: Teammate,
  by: Teammate,
): Promise<Teammate | undefined> {
  const buffer = standInFor(context, meant)
  if (!buffer || task.priority === "urgent" || [meant.id, buffer.id].includes(by.id)) return undefined
  const isItsOwnWork = task.reviews !== null && (await requireTask(context.tx, task.reviews)).owner === buffer.id
  return isItsOwnWork ? undefined : buffer
}

/** The same, for when the task really goes to it. */
export async function redirectTask(
  context: WriteContext,
  task: StoredTask,
  meant: Teammate,
  by: Teammate,
): Promise<Teammate | undefined> {
  const buffer = await standInForTask(context, task, meant, by)
  if (buffer) await recordRedirected(context, meant.id, { task: task.number })
  return buffer
}

export function describeRedirect(context: Context, resting: Teammate, buffer: Teammate): string {
  return `${describeRest(context, resting)}, so the task goes to its buffer, ${buffer.name}.`
}

export const catchUpAfterRest = optionalReaction(
  memberCameBack,
  async (context, { memberId, since, tasks, requests, askers }) => {
    const { tx, roster } = context
    const member = roster.get(memberId)
    const state = await currentNeedsAndMood(context, member)
    if (!state) return
    // The line goes out in its name, so a guest could read of others' tasks in it.
    const trouble = (await isGuest(tx, member)) ? quoting`` : await knownTrouble(context)
    await sendStatusLine(context, member, "back", { energy: percent(state.needs.energy), trouble: trouble.text }, "", [
      trouble,
    ])

    const fate = ({ state, owner }: StoredTask) => (owner === null ? state : `${state}, ${roster.get(owner).name}`)
    const coveredTasks = await loadTasks(tx, tasks)
    const covered = coveredTasks.map((task) => `${taskLabel(task)} (${fate(task)})`)
    const asked =
      requests > 0
        ? [
            `${counted(requests, "request")} from ${listed(
              askers.map((id) => roster.get(id).name),
              "and",
              MAX_NAMED,
            )}`,
          ]
        : []
    const all = [listed(covered, "and", 5), ...asked].filter(Boolean).join("; ")
    const buffer = bufferOf(context, member)?.name ?? "your buffer"
    const text = `Your rest of ${formatDuration(Math.max(SECOND, tx.now - since))} is over. ${all ? `What went to ${buffer}: ${all}.` : `Nothing went to ${buffer}.`}`
    await sendNotice(context, {
      to: [member],
      kind: "heads_up",
      text: locateQuotes(text, coveredTasks.map(quoteTitle)),
    })
  },
)

async function knownTrouble({ tx }: Context): Promise<QuotingText> {
  const failed = (await tasksFinishedSince(tx, tx.now - DAY)).filter(({ state }) => state === "failed")
  const blocked = (await unfinishedTasks(tx)).filter(({ block }) => block)
  const sentence = (label: string, tasks: StoredTask[]) =>
    tasks.length > 0
      ? [
          `${label}: ${listed(
            tasks.map((task) => escapeMarkdown(taskLabel(task))),
            "and",
            MAX_NAMED + 1,
          )}.`,
        ]
      : []
  const text =
    [...sentence("Failed in the last day", failed), ...sentence("Blocked", blocked)].join(" ") ||
    "No task is blocked, and none failed in the last day."
  return locateQuotes(
    text,
    [...failed, ...blocked].map((task) => escapeQuotingText(quoteTitle(task))),
  )
}
