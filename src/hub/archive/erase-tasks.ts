import { listed } from "../../core/text.js"
import { conditionOf, updateCondition } from "../character/condition.js"
import { sendNotice } from "../mail/notices.js"
import { query } from "../store/query.js"
import type { WriteCall } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { sourcesOf } from "../work/authorship.js"
import type { StoredAttempt } from "../work/checking/stored-check.js"
import { eraseCode } from "../work/code/record.js"
import { activeExcept, decidersOf } from "../work/notify.js"
import { ownerKnowsOf } from "../work/owner-mail.js"
import {
  allTasks,
  formatTaskId,
  isUnfinished,
  type StoredTask,
  updateTask,
  WRITTEN_FIELDS,
  type WrittenField,
} from "../work/tasks.js"
import { ERASED } from "./redact.js"
import type { Target } from "./target.js"
import { writersNamedIn } from "./unrecorded-quotes.js"

const NONE = -1
const ERASED_NOTE = JSON.stringify(ERASED)

const eraseNotes = query(({ updateTable }, p: { author: number; task: number }) =>
  updateTable("task_notes")
    .set({ text: ERASED_NOTE })
    .where("text", "!=", ERASED_NOTE)
    .where((eb) => eb.or([eb("author", "=", p.author), eb("task", "=", p.task)]))
    .returning("task"),
)

/** Erases only words: every task keeps its state, its owner and its order. Returns how many tasks were changed. */
export async function eraseInTasks(call: WriteCall, target: Target): Promise<number> {
  const { tx } = call
  const notes = await tx.runReturning(eraseNotes, { author: target.member ?? NONE, task: target.task ?? NONE })
  const changed = new Set(notes.map(({ task }) => task))
  const toReport: StoredTask[] = []
  for (const task of await allTasks(tx)) {
    if (await eraseCheckOutput(call, task, target)) changed.add(task.number)
    const fields = WRITTEN_FIELDS.filter(
      (field) => (task[field] ?? null) !== null && target.covers(sourcesOf(task, field)),
    )
    if (fields.length === 0) continue
    const authors = { ...task.authors, ...Object.fromEntries(fields.map((field) => [field, []])) }
    await updateTask(tx, task, Object.assign({ authors }, ...fields.map((field) => erasedField(task, field))))
    if (fields.includes("intent")) await forgetIntent(call, task)
    if (isUnfinished(task) && (fields.includes("text") || fields.includes("block"))) toReport.push(task)
    changed.add(task.number)
  }
  await eraseStatusLines(call, target)
  await notifyOfErasure(call, toReport)
  return changed.size
}

/** What a check printed comes from its member's code, and counts as that member's words. */
async function eraseCheckOutput({ tx }: WriteCall, task: StoredTask, { covers }: Target): Promise<boolean> {
  const { check, number } = task
  const isErased = ({ member, output }: StoredAttempt) =>
    output !== "" && output !== ERASED && covers([{ member, task: number }])
  if (!check?.attempts.some(isErased)) return false
  const attempts = check.attempts.map((attempt) => (isErased(attempt) ? { ...attempt, output: ERASED } : attempt))
  await updateTask(tx, task, { check: { ...check, attempts } })
  return true
}

function erasedField({ block, code, codeStart }: StoredTask, field: WrittenField): Partial<StoredTask> {
  if (field === "code") {
    const inherited = codeStart?.inherited && eraseCode(codeStart.inherited, ERASED)
    return { code: code && eraseCode(code, ERASED), codeStart: codeStart && { ...codeStart, inherited } }
  }
  if (field === "block") return { block: block && { ...block, why: ERASED } }
  if (field === "result") return { result: ERASED, data: null }
  return field === "intent" ? { intent: null } : { [field]: ERASED }
}

/** An agent's condition holds a copy of the intents of the tasks that it has finished. */
async function forgetIntent({ tx }: WriteCall, { owner, intent }: StoredTask): Promise<void> {
  const { intents } = await conditionOf(tx, owner ?? NONE)
  if (owner !== null && intents.includes(intent ?? ""))
    await updateCondition(tx, owner, { intents: intents.filter((one) => one !== intent) })
}

/** An agent's status shows the latest lines that the hub has worded for it, and those may quote a task. */
async function eraseStatusLines({ tx, roster }: WriteCall, { member, log, covers }: Target): Promise<void> {
  for (const { id } of roster.all) {
    const condition = await conditionOf(tx, id)
    for (const which of ["lastLine", "lastInitiative"] as const) {
      const line = condition[which]
      if (!line) continue
      const sources = line.quotes?.flatMap(({ of }) => of) ?? writersNamedIn(log, line.text)
      if (id === member || covers(sources)) await updateCondition(tx, id, { [which]: null })
    }
  }
}

/** Tells the owners and deciders of unfinished tasks that have lost their text or blocker, in one notice each. */
async function notifyOfErasure(call: WriteCall, tasks: readonly StoredTask[]): Promise<void> {
  const { roster, speaker } = call
  const idsFor = new Map<Teammate, string[]>()
  for (const task of tasks) {
    const owner = task.owner !== null && ownerKnowsOf(task) ? [roster.get(task.owner)] : []
    for (const member of activeExcept([...owner, ...decidersOf(call, task, speaker)], speaker))
      idsFor.set(member, [...(idsFor.get(member) ?? []), formatTaskId(task)])
  }
  for (const [member, ids] of idsFor) {
    const [they, them] = ids.length > 1 ? ["are", "them"] : ["is", "it"]
    const text = `${speaker.name} has erased words in ${listed(ids)}, which ${they} not finished. See what is left, and edit or cancel ${them} if that no longer says enough.`
    await sendNotice(call, { to: [member], kind: "flag", text, parties: [speaker.id] })
  }
}
