import { taskChanged } from "../../contract/events/work.js"
import type { Priority } from "../../contract/kinds.js"
import type { QuoteSource } from "../../contract/quote.js"
import type { Task } from "../../contract/task.js"
import { EarshotError } from "../../core/errors.js"
import { query } from "../store/query.js"
import { asColumn } from "../store/tables/flag.js"
import type { TaskRow } from "../store/tables/work.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"

// The states of a task:
//
//   open ── claim ──▶ active ── done ──▶ done, failed
//    ▲                 │  ▲
//    │               block unblock
//    │                 ▼  │
//    └──── unblock ─── blocked
//
// An open task may have an owner, who was assigned it and hasn't claimed it. An active one is open again when it
// changes hands, and a blocked one stays blocked. Any unfinished task can be cancelled.

/** What members write on a task, besides notes. `result` covers its data too. */
export const WRITTEN_FIELDS = ["title", "text", "intent", "block", "result"] as const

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
  /** On the task that a line of reviews and revisions began with: the reviews that asked for more. */
  readonly rejectedBy: readonly number[]
  readonly createdAt: number
  /** A field that format 10 stored has no entry, and one that was erased has an empty one. */
  readonly authors?: Partial<Record<WrittenField, readonly QuoteSource[]>>
  readonly assignment: Assignment | null
  /** The latest message that told its owner of a new request. */
  readonly lastChange?: { by: number; message: number } | null
  /** The tasks that keep it from ever starting, as far as they have been reported. */
  readonly deadEnds?: readonly number[]
  /** Since when it could have been claimed. */
  readonly readySince: number | null
  readonly claimedAt: number | null
  readonly nudge: { member: number; at: number; isReported: boolean } | null
  readonly handoff: {
    from: number
    message: number
    formerState: Task["state"]
    isAccepted: boolean
    /** The owner that it was taken from, if another member handed it off. */
    takenFrom?: number | null
  } | null
  readonly block: { why: string; at: number; alert: number | null; formerState: Task["state"] } | null
  readonly result: string | null
  readonly data: unknown
  readonly verdict: Task["verdict"]
  /** A review that asked for more, whose work a later review has approved. */
  readonly isSettled: boolean
  /** That later review, which may have approved a revision that is not done yet. */
  readonly settledBy?: number
  readonly finishedAt: number | null
  /** It was finished while it still waited for others, as a review may be. */
  readonly isFinishedEarly?: boolean
}

interface Assignment {
  by: number
  at: number
  isTold: boolean
  /** The one that told the owner, once the task could start. */
  message: number | null
  /** Why that message couldn't be sent. */
  refusal?: string
  /** The member that it was meant for, who was resting. */
  insteadOf?: number
}

export function formatTaskId(task: number | Pick<StoredTask, "number">): string {
  return `t${typeof task === "number" ? task : task.number}`
}

export function isUnfinished({ state }: StoredTask): boolean {
  return state === "open" || state === "active" || state === "blocked"
}

const selectSome = query(({ db, team, each }, p: { numbers: readonly number[] }) =>
  db.selectFrom("tasks").selectAll().where("team", "=", team).where("number", "in", each(p.numbers)).orderBy("number"),
)

const selectAll = query(({ db, team }) => db.selectFrom("tasks").selectAll().where("team", "=", team).orderBy("number"))

const selectUnfinished = query(({ db, team }) =>
  db.selectFrom("tasks").selectAll().where("team", "=", team).where("unfinished", "=", 1),
)

const selectFinished = query(({ db, team }, p: { limit: number; owner: number; state: string }) =>
  db
    .selectFrom("tasks")
    .selectAll()
    .where("team", "=", team)
    .where("unfinished", "=", 0)
    .where((eb) => eb.or([eb(eb.val(p.owner), "<", eb.lit(0)), eb("owner", "=", p.owner)]))
    .where("state", "like", p.state)
    .orderBy("number", "desc")
    .limit(p.limit),
)

const selectFinishedSince = query(({ db, team }, p: { since: number }) =>
  db
    .selectFrom("tasks")
    .selectAll()
    .where("team", "=", team)
    .where("finished_at", ">", p.since)
    .orderBy("finished_at", "desc")
    .orderBy("number", "desc"),
)

const selectLastNumber = query(({ db, team }) =>
  db
    .selectFrom("tasks")
    .select((eb) => eb.fn.max("number").as("number"))
    .where("team", "=", team),
)

const update = query(({ db, team }, p: TaskRow) =>
  db
    .updateTable("tasks")
    .set({ state: p.state, unfinished: p.unfinished, owner: p.owner, details: p.details, finished_at: p.finished_at })
    .where("team", "=", team)
    .where("number", "=", p.number),
)

async function loadUnfinished(tx: ReadTransaction): Promise<Map<number, StoredTask>> {
  const rows = (await tx.all(selectUnfinished)).sort((a, b) => a.number - b.number)
  return new Map(rows.map((row) => [row.number, taskOf(row)]))
}

/** Oldest first. The writer keeps them in memory, since every message is checked against them. */
export async function unfinishedTasks(tx: ReadTransaction): Promise<StoredTask[]> {
  return [...(await tx.cached(loadUnfinished)).values()]
}

export async function allTasks(tx: ReadTransaction): Promise<StoredTask[]> {
  return (await tx.all(selectAll)).map(taskOf)
}

export async function loadTasks(tx: ReadTransaction, numbers: readonly number[]): Promise<StoredTask[]> {
  return numbers.length === 0 ? [] : (await tx.all(selectSome, { numbers })).map(taskOf)
}

export async function requireTask(tx: ReadTransaction, number: number): Promise<StoredTask> {
  const [task] = await loadTasks(tx, [number])
  if (!task)
    throw new EarshotError("not_found", `there is no task ${formatTaskId(number)}.`, "The task list has their ids.")
  return task
}

export async function latestFinishedTasks(
  tx: ReadTransaction,
  limit: number,
  { owner = -1, state = "%" } = {},
): Promise<StoredTask[]> {
  return (await tx.all(selectFinished, { limit, owner, state })).map(taskOf)
}

/** The latest first. */
export async function tasksFinishedSince(tx: ReadTransaction, since: number): Promise<StoredTask[]> {
  return (await tx.all(selectFinishedSince, { since })).map(taskOf)
}

export async function insertTask(tx: Transaction, given: Omit<StoredTask, "number">): Promise<StoredTask> {
  const unfinished = await tx.cached(loadUnfinished)
  const task = { ...given, number: ((await tx.first(selectLastNumber))?.number ?? 0) + 1 }
  await tx.insert("tasks", [rowOf(task)])
  unfinished.set(task.number, task)
  tx.emit(taskChanged, {}, { number: task.number })
  return task
}

/** Applies the changes to the task as it is stored now, which a consequence of an earlier change may have altered. */
export async function updateTask(
  tx: Transaction,
  { number }: Pick<StoredTask, "number">,
  changes: Partial<StoredTask>,
): Promise<StoredTask> {
  const unfinished = await tx.cached(loadUnfinished)
  const task = { ...(unfinished.get(number) ?? (await requireTask(tx, number))), ...changes }
  await tx.run(update, rowOf(task))
  tx.emit(taskChanged, {}, { number })
  if (isUnfinished(task)) unfinished.set(number, task)
  else unfinished.delete(number)
  return task
}

function taskOf({ number, state, creator, owner, details }: TaskRow): StoredTask {
  return { ...JSON.parse(details), number, state, creator, owner }
}

function rowOf(task: StoredTask): TaskRow {
  const { number, state, creator, owner, ...details } = task
  return {
    number,
    state,
    unfinished: asColumn(isUnfinished(task)),
    creator,
    owner,
    details: JSON.stringify(details),
    finished_at: task.finishedAt,
  }
}
