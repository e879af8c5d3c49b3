import { taskChanged } from "../../contract/events/work.js"
import type { Priority } from "../../contract/kinds.js"
import type { QuoteSource } from "../../contract/quote.js"
import type { Task } from "../../contract/task.js"
import { EarshotError } from "../../core/errors.js"
import { listed } from "../../core/text.js"
import { type Builder, query } from "../store/query.js"
import { asColumn } from "../store/tables/flag.js"
import type { TaskRow } from "../store/tables/work.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { StoredCheck } from "./checking/stored-check.js"
import type { CodeStart, StoredCode } from "./code/record.js"

// The states of a task:
//
//   open ── claim ──▶ active ── done ──▶ done, failed
//    ▲                 │  ▲
//    │               block unblock
//    │                 ▼  │
//    └──── unblock ─── blocked
//
// An open task may have an owner, who was assigned it and hasn't claimed it. An active one is open again when it
// changes hands, and a blocked one stays blocked. Any unfinished task can be cancelled. A task with a check is
// `checking` between active and done, and active again if that fails.

/** What members write on a task, besides notes. `result` covers its data too, and `code` the names in git. */
export const WRITTEN_FIELDS = ["title", "text", "intent", "block", "result", "code"] as const

export type WrittenField = (typeof WRITTEN_FIELDS)[number]

export interface StoredTask {
  readonly number: number
  readonly state: Task["state"]
  readonly creator: number
  readonly owner: number | null
  readonly title: string
  readonly text: string
  readonly priority: Priority
  readonly complexity: Task["complexity"]
  readonly intent: string | null
  readonly after: readonly number[]
  readonly reviews: number | null
  readonly revises: number | null
  /** On a revision, and on the review that the hub opened for it: the review that asked for the changes. */
  readonly follows?: number
  /** On the first task in a series of revisions: the reviews that asked for more. */
  readonly rejectedBy: readonly number[]
  readonly createdAt: number
  /** Who wrote each field. A field that format 10 stored has no entry, and an erased field has an empty one. */
  readonly authors?: Partial<Record<WrittenField, readonly QuoteSource[]>>
  readonly assignment: Assignment | null
  /** The latest message that told the owner of an edited request. */
  readonly lastChange?: { by: number; message: number } | null
  /** The dead ends that have been reported for this task. */
  readonly deadEnds?: readonly number[]
  /** Since when its dependencies have been satisfied. Null while it waits. */
  readonly readySince: number | null
  readonly claimedAt: number | null
  readonly nudge: Nudge | null
  readonly handoff: {
    from: number
    message: number
    formerState: Task["state"]
    isAccepted: boolean
    /** The former owner, if a member other than the owner handed the task off. */
    takenFrom?: number | null
  } | null
  readonly block: { why: string; at: number; alert: number | null; formerState: Task["state"] } | null
  readonly code?: StoredCode
  readonly codeStart?: CodeStart
  readonly check?: StoredCheck
  readonly result: string | null
  readonly data: unknown
  readonly verdict: Task["verdict"]
  /** On a review that asked for more: a later review has approved the work. */
  readonly isSettled: boolean
  /** The later review. It may have approved a revision that is not done yet. */
  readonly settledBy?: number
  readonly finishedAt: number | null
  /** The task was finished while it still waited for others, as a review may be. */
  readonly isFinishedEarly?: boolean
}

export interface Nudge {
  member: number
  at: number
  isReported: boolean
}

interface Assignment {
  by: number
  at: number
  isTold: boolean
  /** The message that told the owner, once the task could start. */
  message: number | null
  /** Why the message couldn't be sent. */
  refusal?: string
  /** The resting member that the task was meant for. */
  insteadOf?: number
}

export function formatTaskId(task: number | Pick<StoredTask, "number">): string {
  return `t${typeof task === "number" ? task : task.number}`
}

export function listTasks(tasks: readonly StoredTask[], most?: number): string {
  return listed(tasks.map(formatTaskId), "and", most)
}

export function noSuchTask(number: number): EarshotError {
  return new EarshotError("not_found", `there is no task ${formatTaskId(number)}.`, "The task list has their ids.")
}

export function isUnfinished({ state }: StoredTask): boolean {
  return state === "open" || state === "active" || state === "checking" || state === "blocked"
}

/** Its owner has finished it, and it waits for its check, or is blocked during or after that. */
export function isSubmitted(task: StoredTask): boolean {
  return isUnfinished(task) && task.result !== null
}

const selectTasks = ({ selectFrom }: Builder) => selectFrom("tasks").selectAll()

const selectAll = query((builder) => selectTasks(builder).orderBy("number"))
const selectUnfinished = query((builder) => selectTasks(builder).where("unfinished", "=", 1))

const selectSome = query((builder, p: { numbers: readonly number[] }) =>
  selectTasks(builder).where("number", "in", builder.each(p.numbers)).orderBy("number"),
)

const selectFinished = query((builder, p: { limit: number; owner: number; state: string }) =>
  selectTasks(builder)
    .where("finished_at", "is not", null)
    .where((eb) => eb.or([eb(eb.val(p.owner), "<", eb.lit(0)), eb("owner", "=", p.owner)]))
    .where("state", "like", p.state)
    .orderBy("finished_at", "desc")
    .orderBy("number", "desc")
    .limit(p.limit),
)

const selectFinishedSince = query((builder, p: { since: number }) =>
  selectTasks(builder).where("finished_at", ">", p.since).orderBy("finished_at", "desc").orderBy("number", "desc"),
)

const selectLastNumber = query(({ selectFrom }) => selectFrom("tasks").select((eb) => eb.fn.max("number").as("number")))

const update = query(({ updateTable }, p: TaskRow) =>
  updateTable("tasks")
    .set({ state: p.state, unfinished: p.unfinished, owner: p.owner, details: p.details, finished_at: p.finished_at })
    .where("number", "=", p.number),
)

async function loadUnfinished(tx: ReadTransaction): Promise<Map<number, StoredTask>> {
  const rows = (await tx.all(selectUnfinished)).sort((a, b) => a.number - b.number)
  return new Map(rows.map((row) => [row.number, fromRow(row)]))
}

/** Oldest first. Unfinished tasks are cached, since every message is checked against them. */
export async function unfinishedTasks(tx: ReadTransaction): Promise<StoredTask[]> {
  return [...(await tx.cached(loadUnfinished)).values()]
}

export async function findUnfinished(tx: ReadTransaction, number: number): Promise<StoredTask | undefined> {
  return (await tx.cached(loadUnfinished)).get(number)
}

export async function activeTasksOf(tx: ReadTransaction, member: number): Promise<StoredTask[]> {
  return (await unfinishedTasks(tx)).filter(({ owner, state }) => owner === member && state === "active")
}

export async function allTasks(tx: ReadTransaction): Promise<StoredTask[]> {
  return (await tx.all(selectAll)).map(fromRow)
}

export async function loadTasks(tx: ReadTransaction, numbers: readonly number[]): Promise<StoredTask[]> {
  return numbers.length === 0 ? [] : (await tx.all(selectSome, { numbers })).map(fromRow)
}

export async function requireTask(tx: ReadTransaction, number: number): Promise<StoredTask> {
  const [task] = await loadTasks(tx, [number])
  if (!task) throw noSuchTask(number)
  return task
}

/** The latest first. */
export async function latestFinishedTasks(
  tx: ReadTransaction,
  limit: number,
  { owner = -1, state = "%" } = {},
): Promise<StoredTask[]> {
  return (await tx.all(selectFinished, { limit, owner, state })).map(fromRow)
}

/** The latest first. */
export async function tasksFinishedSince(tx: ReadTransaction, since: number): Promise<StoredTask[]> {
  return (await tx.all(selectFinishedSince, { since })).map(fromRow)
}

export async function insertTask(tx: Transaction, given: Omit<StoredTask, "number">): Promise<StoredTask> {
  const unfinished = await tx.cached(loadUnfinished)
  const task = { ...given, number: ((await tx.first(selectLastNumber))?.number ?? 0) + 1 }
  await tx.insert("tasks", [toRow(task)])
  unfinished.set(task.number, task)
  tx.emit(taskChanged, {}, { number: task.number })
  return task
}

/** Applies the changes to the stored task, not to the caller's copy, which an earlier step may have made stale. */
export async function updateTask(
  tx: Transaction,
  { number }: Pick<StoredTask, "number">,
  changes: Partial<StoredTask>,
): Promise<StoredTask> {
  const unfinished = await tx.cached(loadUnfinished)
  const task = { ...(unfinished.get(number) ?? (await requireTask(tx, number))), ...changes }
  await tx.run(update, toRow(task))
  tx.emit(taskChanged, {}, { number })
  if (isUnfinished(task)) unfinished.set(number, task)
  else unfinished.delete(number)
  return task
}

export function fromRow({ number, state, creator, owner, details }: TaskRow): StoredTask {
  return { ...JSON.parse(details), number, state, creator, owner }
}

function toRow(task: StoredTask): TaskRow {
  const { number, state, creator, owner, ...details } = task
  const unfinished = asColumn(isUnfinished(task))
  return { number, state, unfinished, creator, owner, details: JSON.stringify(details), finished_at: task.finishedAt }
}
