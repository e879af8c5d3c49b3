import type { QuoteSource } from "../../contract/quote.js"
import type { ReadTransaction } from "../store/transaction.js"
import { loadTaskLog, type TaskLog } from "./task-log.js"

/** What is being erased: all words by one member, or all words on one task. */
export interface Target {
  member?: number
  task?: number
  log: TaskLog
  /** Whether words with any of these sources must be erased. */
  covers(sources: readonly QuoteSource[]): boolean
}

export async function loadTarget(tx: ReadTransaction, named: { member: number } | { task: number }): Promise<Target> {
  const log = await loadTaskLog(tx)
  const covers = (sources: readonly QuoteSource[]): boolean =>
    sources.some(
      ({ member, task, field }) =>
        ("member" in named ? member === named.member : task === named.task) ||
        (task !== undefined && field !== undefined && covers(log.authorsOf(task, field))),
    )
  return { ...named, log, covers }
}
