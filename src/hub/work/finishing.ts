import type { Task } from "../../contract/task.js"
import { EarshotError } from "../../core/errors.js"
import { checkSize } from "../../core/limits.js"
import { quoting } from "../mail/quotes.js"
import type { WriteCall } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { quoteBlockReason, quoteTitle, withAuthor } from "./authorship.js"
import { clearBlock, deciderWhoBlocked } from "./blocking.js"
import { claimTask } from "./board.js"
import { checkFor, requestCheck, shouldBeChecked } from "./checking/request.js"
import { recordAttempt, skippedCheck } from "./checking/results.js"
import { concludeTask } from "./conclusion.js"
import { activeExcept, notify } from "./notify.js"
import { isUnseen, releaseTask } from "./owner-mail.js"
import { concludeReview } from "./reviews.js"
import { formatTaskId, isSubmitted, type StoredTask, updateTask } from "./tasks.js"

// A member finishes a task. What follows from that is in conclusion.ts, and may have to wait for a check.

interface TaskOutcome {
  result?: string
  data?: unknown
  failed?: boolean
  verdict?: Task["verdict"]
}

/** Returns notes for the caller on what followed. */
export async function finishTask(call: WriteCall, given: StoredTask, outcome: TaskOutcome): Promise<string[]> {
  const { tx, speaker } = call
  const { failed = false, verdict = null } = outcome
  // A human may close anyone's task. An agent may finish only its own task, or a free one.
  const isAnothersTask = speaker.human && given.owner !== null && given.owner !== speaker.id
  const hasResult = Boolean(outcome.result?.trim())
  // A human may accept work without its check. An owner that gives a new result asks for a new check.
  const isAccepted = speaker.human && isSubmitted(given) && (isAnothersTask || !hasResult)
  const keepsResult = isAccepted && !failed && !verdict && !hasResult && outcome.data === undefined
  if (!keepsResult) checkOutcome(call, given, outcome)
  const state = failed ? "failed" : "done"
  if (!isAnothersTask) await claimToFinish(call, given)
  else if (!isAccepted || failed)
    await releaseTask(call, given, speaker, quoting`${speaker.name} has closed ${quoteTitle(given)} as ${state}.`)

  await clearBlock(call, given)
  const written = {
    result: outcome.result,
    data: outcome.data ?? null,
    authors: withAuthor(given, speaker, ["result"]),
  }
  const task = await updateTask(tx, given, { ...(!keepsResult && written), verdict, block: null })
  const notes = isAnothersTask ? [] : await reportMissedChange(call, task)
  const woken = failed ? [] : await reportOverruledBlock(call, given)
  const request = failed || isAnothersTask || isAccepted ? null : checkFor(call, task)
  if (request) return [...notes, ...(await requestCheck(call, task, request))]

  if (!failed && shouldBeChecked(call, task)) await recordAttempt(call, task, skippedCheck(task))
  const decide = verdict ? (review: StoredTask, more: string[]) => concludeReview(call, review, more) : undefined
  return [...notes, ...(await concludeTask(call, task, { state, actor: speaker, woken, decide }))]
}

/** The owner needn't unblock the task first, and may finish one again while it is being checked. */
async function claimToFinish(call: WriteCall, task: StoredTask): Promise<void> {
  if (task.owner !== call.speaker.id) return void (await claimTask(call, task))
  const state = task.block?.formerState ?? task.state
  if (state !== "checking") await claimTask(call, { ...task, state, block: null })
}

function checkOutcome({ settings }: WriteCall, task: StoredTask, outcome: TaskOutcome): void {
  const { result = "", data = null, failed, verdict } = outcome
  const id = formatTaskId(task)
  const invalid = (message: string, hint?: string) => new EarshotError("invalid_input", message, hint)
  if (!result.trim())
    throw invalid(`${id} can't be finished without a result.`, "Say what came of it, with --result or `result`.")
  checkSize("the result", result, data, settings.limits)
  if (task.reviews !== null && !verdict && !failed)
    throw invalid(`${id} is a review, so it ends with a verdict.`, "Give the verdict approved or needs_iteration.")
  if (verdict && task.reviews === null) throw invalid(`${id} is not a review, so it takes no verdict.`)
  if (verdict && failed)
    throw invalid("a review that failed has no verdict.", "Work that isn't good enough gets needs_iteration.")
}

/** If the owner finished before reading an edit, the result answers the old request, and both must know. */
async function reportMissedChange(call: WriteCall, task: StoredTask): Promise<string[]> {
  const { lastChange } = task
  if (!lastChange || !(await isUnseen(call, lastChange.message))) return []
  const editor = call.roster.get(lastChange.by)
  const text = quoting`${call.speaker.name} finished ${quoteTitle(task)} before reading of your change to it, so check the result.`
  await notify(call, activeExcept([editor], call.speaker), task, text)
  return [
    `${editor.name} changed ${formatTaskId(task)} in a message that you haven't read. Check your result against it.`,
  ]
}

/** `task` is the state from before it was finished. Returns who was woken. */
async function reportOverruledBlock(call: WriteCall, task: StoredTask): Promise<Teammate[]> {
  const { speaker } = call
  const text = quoting`${speaker.name} has done ${quoteTitle(task)}, though you had blocked it: ${quoteBlockReason(task)}`
  return notify(call, activeExcept([deciderWhoBlocked(call, task)], speaker), task, text)
}
