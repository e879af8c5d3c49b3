import { checkEnded } from "../../../contract/events/checks.js"
import { taskBlocked } from "../../../contract/events/work.js"
import { describeAttempt, OUTPUT_SHOWN } from "../../../contract/wording/check.js"
import { endOf, linesOf, quoted } from "../../../core/text.js"
import { sendNoticeAfterTurn } from "../../mail/chains.js"
import { type QuotingText, quoteOf, quoting } from "../../mail/quotes.js"
import type { WriteContext } from "../../team/context.js"
import type { Teammate } from "../../team/teammate.js"
import { isGuest } from "../../team/tokens.js"
import { offerAgain } from "../absence.js"
import { quoteTitle } from "../authorship.js"
import { concludeTask } from "../conclusion.js"
import { decidersOrHumans, notify } from "../notify.js"
import { formatTaskId, type StoredTask, updateTask } from "../tasks.js"
import { isFailure, type StoredAttempt, withAttempt } from "./stored-check.js"

// What the result of a check does to its task.

/** After this many failures, another try by the same agent is unlikely to help. */
const MAX_FAILURES = 3
const OUTPUT_FOR_DECIDER = 500

export type CheckResult = Omit<StoredAttempt, "at" | "member">

export async function recordAttempt({ tx }: WriteContext, task: StoredTask, result: CheckResult): Promise<StoredTask> {
  tx.emit(checkEnded, {}, { task: formatTaskId(task), commit: result.commit, outcome: result.outcome })
  const attempt = { ...result, at: tx.now, member: task.owner ?? task.creator }
  return updateTask(tx, task, { check: withAttempt(attempt, task.check) })
}

/** For a task that is done without the check that its work should have had. */
export function skippedCheck({ check, code }: StoredTask): CheckResult {
  const commit = check?.pending?.commit ?? code?.head ?? ""
  return { commit, command: "", duration: 0, outcome: "skipped", output: "" }
}

/** `task` is `checking`. `remark` is for the owner, about how the check was run. */
export async function applyResult(change: WriteContext, task: StoredTask, result: CheckResult, remark = "") {
  const checked = await recordAttempt(change, task, result)
  const owner = change.roster.get(task.owner ?? task.creator)
  const limit = result.outcome === "timed_out" ? ", which is worktrees.timeout" : ""
  const what = `${quoted(result.command)} ${describeAttempt(result)}${limit}.${remark}`
  if (isFailure(result)) return reportFailure(change, checked, owner, what)
  await concludeTask({ ...change, speaker: owner, via: "hub" }, checked, { state: "done", actor: null })
}

/** `what` completes "its check …". */
async function reportFailure(change: WriteContext, task: StoredTask, owner: Teammate, what: string): Promise<void> {
  const { check } = task
  if (owner.retired) return offerAgain(change, task, "has retired, and its check has failed")
  if (!check || check.failures % MAX_FAILURES === 0) return leaveToDecider(change, task, owner, what)
  const text = quoting`${quoteTitle(task)} is active again: its check ${what} Mend the work, commit, and finish it again.`
  const notice = await tell(change, task, [owner], quoting`${text}${lastOutput(task, OUTPUT_SHOWN)}`)
  await updateTask(change.tx, task, { state: "active", check: { ...check, notice } })
}

async function leaveToDecider(change: WriteContext, task: StoredTask, owner: Teammate, what: string): Promise<void> {
  const { tx } = change
  const [id, often] = [formatTaskId(task), `has failed ${task.check?.failures} times`]
  const block = { why: `Its check ${often}.`, at: tx.now, alert: null, formerState: "active" as const }
  tx.emit(taskBlocked, {}, { task: id, affects: [] })
  await updateTask(tx, task, { state: "blocked", block, authors: { ...task.authors, block: [] } })

  const news = quoting`${quoteTitle(task)} is blocked, since its check ${often}.`
  const ways = `Unblock it for another try by ${owner.name}, or give it another owner and unblock it. A human can accept it as it is, with earshot task done ${id}.`
  for (const decider of decidersOrHumans(change, task, owner)) {
    // A command and its output are full of this machine's paths.
    const details = (await isGuest(tx, decider)) ? "" : quoting` Last, ${what}${lastOutput(task, OUTPUT_FOR_DECIDER)}`
    await tell(change, task, [decider], quoting`${news} ${ways}${details}`)
  }
  const text = quoting`${news} Leave it until it is unblocked. Last, ${what}${lastOutput(task, OUTPUT_SHOWN)}`
  if (!owner.human) await tell(change, task, [owner], text, "quiet")
}

/** The notice continues the owner's chain, so that failing and unblocking can't go on for ever. */
function tell(change: WriteContext, task: StoredTask, to: Teammate[], text: QuotingText, mode?: "quiet") {
  const owner = change.roster.get(task.owner ?? task.creator)
  const ref = { type: "task" as const, value: formatTaskId(task) }
  return sendNoticeAfterTurn(change, owner, { to, kind: "flag", mode, text, ref, parties: [owner.id, task.creator] })
}

function lastOutput(task: StoredTask, length: number): QuotingText {
  return quoteOutput(task, "The end of its output", endOf(task.check?.attempts.at(-1)?.output ?? "", length))
}

/** A program's words, indented so that none can pass for the hub's. They are erased with the owner's or the task's. */
export function quoteOutput({ number, owner, creator }: StoredTask, label: string, output: string): QuotingText {
  if (!output) return quoting` It printed nothing.`
  const lines = linesOf(output).map((line) => `    ${line}`)
  return quoting`\n${label}:\n\n${quoteOf(lines.join("\n"), [{ member: owner ?? creator, task: number }])}`
}

/** The owner was told that the task would be checked, so the humans hear that it wasn't. */
export async function finishUnchecked(change: WriteContext, task: StoredTask): Promise<void> {
  const text = quoting`${quoteTitle(task)} is done without a check, since earshot.yaml no longer has one.`
  await notify(change, change.roster.humans, task, text)
  await applyResult(change, task, skippedCheck(task))
}
