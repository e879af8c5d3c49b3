import type { QuoteSource } from "../../contract/quote.js"
import type { Task } from "../../contract/task.js"
import { isoTime } from "../../core/clock.js"
import { query } from "../store/query.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { Context } from "../team/context.js"
import { viewCheck } from "./checking/stored-check.js"
import { readerOf, viewCode } from "./code/view.js"
import { waitingFor } from "./dependencies.js"
import { formatTaskId, isUnfinished, type StoredTask } from "./tasks.js"

const MAX_NOTES = 500

const selectNotes = query(({ selectFrom }, p: { task: number; limit: number }) =>
  selectFrom("task_notes").selectAll().where("task", "=", p.task).orderBy("seq", "desc").limit(p.limit),
)

export interface Note {
  author: number
  at: number
  text: string
  of: QuoteSource[]
}

export function insertNote(tx: Transaction, { number }: StoredTask, author: number, text: string): Promise<void> {
  return tx.insert("task_notes", [{ task: number, seq: tx.head.seq, author, at: tx.now, text: JSON.stringify(text) }])
}

/** Oldest first. */
export async function latestNotes(tx: ReadTransaction, { number: task }: StoredTask, limit: number): Promise<Note[]> {
  const rows = (await tx.all(selectNotes, { task, limit })).reverse()
  return rows.map(({ author, at, text }) => ({ author, at, text: JSON.parse(text), of: [{ member: author, task }] }))
}

/** With fewer notes than all, as in a list, it has only the first of its commits and files too. */
export async function viewTask(context: Context, task: StoredTask, notesShown = MAX_NOTES): Promise<Task> {
  const { tx, roster } = context
  const { title, text, state, priority, complexity, intent, result, data, verdict, code } = task
  const notes = await latestNotes(tx, task, notesShown)
  return {
    id: formatTaskId(task),
    title,
    text,
    state,
    owner: task.owner === null ? null : roster.get(task.owner).name,
    creator: roster.get(task.creator).name,
    priority,
    complexity,
    intent,
    after: task.after.map(formatTaskId),
    waitingFor: isUnfinished(task) && state !== "active" ? (await waitingFor(tx, task)).map(formatTaskId) : [],
    reviews: task.reviews === null ? null : formatTaskId(task.reviews),
    revises: task.revises === null ? null : formatTaskId(task.revises),
    progress: notes.map(({ author, at, text }) => ({ from: roster.get(author).name, at: isoTime(at), text })),
    blocker: task.block?.why ?? null,
    result,
    data,
    verdict,
    code: code ? viewCode(context, code, readerOf(context), notesShown < MAX_NOTES) : null,
    check: viewCheck(task.check, {
      isChecking: state === "checking",
      isInList: notesShown < MAX_NOTES,
      isForGuest: !readerOf(context).maySeeFolders,
    }),
    createdAt: isoTime(task.createdAt),
    finishedAt: isoTime(task.finishedAt),
  }
}
