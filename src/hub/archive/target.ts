import type { QuoteSource } from "../../contract/quote.js"
import type { ReadTransaction } from "../store/transaction.js"
import { loadTaskLog, type TaskLog } from "./task-log.js"

/** Whose words are to go: all of one member's, or all on one task. */
export interface Target {
  member?: number
  task?: number
  log: TaskLog
  covers(sources: readonly QuoteSource[]): boolean
}

export async function targetOf(tx: ReadTransaction, named: { member: number } | { task: number }): Promise<Target> {
  const log = await loadTaskLog(tx)
  const covers = (sources: readonly QuoteSource[]): boolean =>
    sources.some(
      ({ member, task, field }) =>
        ("member" in named ? member === named.member : task === named.task) ||
        (task !== undefined && field !== undefined && covers(log.authorsOf(task, field))),
    )
  return { ...named, log, covers }
}
