import { checkRequested } from "../../contract/events/checks.js"
import {
  taskAdded,
  taskBlocked,
  taskEdited,
  taskFinished,
  taskHandedOff,
  taskProgressed,
} from "../../contract/events/work.js"
import type { QuoteSource } from "../../contract/quote.js"
import { isRecord } from "../../core/json.js"
import { listPermanentResults } from "../store/kept-results.js"
import { query } from "../store/query.js"
import type { ReadTransaction } from "../store/transaction.js"
import { allTasks, formatTaskId, type StoredTask } from "../work/tasks.js"

// Who wrote on each task, according to the audit log. Tasks stored by format 10 have no other record of their authors.

const WRITING_EVENTS = [taskAdded, taskEdited, taskBlocked, taskFinished, taskProgressed, taskHandedOff, checkRequested]

interface TaskEvent {
  seq: number
  type: string
  member: number
  message: number | null
  /** The fields that an edit changed. Format 10 didn't log them. */
  fields?: string[]
}

const selectEntries = query(({ selectFrom }) =>
  selectFrom("events")
    .select(["seq", "type", "actor", "message", "data"])
    .where((eb) => eb.or(WRITING_EVENTS.map(({ name }) => eb("type", "=", name))))
    .orderBy("seq"),
)

export async function loadTaskLog(tx: ReadTransaction): Promise<TaskLog> {
  const entries = new Map<string, TaskEvent[]>()
  for (const { seq, type, actor, message, data } of await tx.all(selectEntries)) {
    const { task, fields } = JSON.parse(data)
    const known = entries.get(task) ?? []
    known.push({ seq, type, member: actor ?? 0, message, fields })
    entries.set(task, known)
  }
  const receipts = (await listPermanentResults(tx)).filter(isRecord)
  const tasks = new Map((await allTasks(tx)).map((task) => [task.number, task]))
  return new TaskLog(tasks, entries, new Map(receipts.map((receipt) => [receipt.id, receipt])))
}

export class TaskLog {
  constructor(
    private readonly tasks: ReadonlyMap<number, StoredTask>,
    private readonly entries: ReadonlyMap<string, readonly TaskEvent[]>,
    /** By task id, the kept result of `addTask`, which shows the original fields. Only calls with a key have one. */
    private readonly receipts: ReadonlyMap<unknown, Record<string, unknown>>,
  ) {}

  /** Infers the authors of a field that has none recorded. If several members may have written it, all count. */
  authorsOf(number: number, field: string): QuoteSource[] {
    const task = this.tasks.get(number)
    if (!task) return []
    const by = (type: string) => this.entriesOf(number).filter((entry) => entry.type === type && !entry.fields)
    const sources = (entries: readonly TaskEvent[]) => entries.map(({ member }) => ({ member, task: number }))
    if (field === "block") return sources(by(taskBlocked.name).slice(-1))
    if (field === "result") return sources(by(taskFinished.name))

    const [first, edits] = [sources(by(taskAdded.name)), sources(by(taskEdited.name))]
    // A revision's text is the result of the review that rejected the work. Its other fields are copied from the work.
    if (task.revises !== null && field !== "text") return [...this.authorsOf(task.revises, field), ...edits]
    if (task.revises !== null) return [...first, ...this.rejectionsOf(task.revises), ...edits]
    const receipt = this.receipts.get(formatTaskId(number))
    if (!receipt || edits.length === 0) return [...first, ...edits]
    return receipt[field] === task[field as keyof StoredTask] ? first : edits
  }

  /** Everyone who wrote on a task, or on the work that it reviews or revises, before the event numbered `before`. */
  writersOf(number: number, { before = Number.POSITIVE_INFINITY, withNotes = true } = {}): QuoteSource[] {
    const task = this.tasks.get(number)
    if (!task) return []
    const own = this.entriesOf(number).filter(
      ({ seq, type }) => seq < before && type !== taskHandedOff.name && (withNotes || type !== taskProgressed.name),
    )
    const work = task.revises ?? task.reviews
    return [
      { task: number },
      ...own.map(({ member }) => ({ member })),
      ...(task.revises === null ? [] : this.rejectionsOf(task.revises)),
      ...(work === null ? [] : this.writersOf(work, { before, withNotes: false })),
    ]
  }

  isHandoff(task: number, message: number): boolean {
    return this.entriesOf(task).some((entry) => entry.type === taskHandedOff.name && entry.message === message)
  }

  private entriesOf(task: number): readonly TaskEvent[] {
    return this.entries.get(formatTaskId(task)) ?? []
  }

  private rejectionsOf(work: number): QuoteSource[] {
    return [...this.tasks.values()]
      .filter(({ reviews, verdict }) => reviews === work && verdict === "needs_iteration")
      .map(({ number }) => ({ task: number }))
  }
}
