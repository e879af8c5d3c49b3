import type { Output } from "../../../contract/operations.js"
import { groupBy } from "../../../core/group-by.js"
import { query } from "../../store/query.js"
import type { ReadTransaction } from "../../store/transaction.js"
import type { Context } from "../../team/context.js"
import { dependenciesOf, originalOf } from "../dependencies.js"
import {
  formatTaskId,
  fromRow,
  latestFinishedTasks,
  loadTasks,
  requireTask,
  type StoredTask,
  unfinishedTasks,
} from "../tasks.js"
import { viewCards } from "./cards.js"
import { reachable } from "./order.js"
import { matcherOf } from "./search.js"

const MAX_LATER = 50
const MAX_CHOICES = 30
const FINISHED_SEARCHED = 200

const selectLaterWith = query(({ selectFrom }, p: { number: number; pattern: string }) =>
  selectFrom("tasks").selectAll().where("number", ">", p.number).where("details", "like", p.pattern).orderBy("number"),
)

export async function viewRelations(context: Context, number: number): Promise<Output<"taskRelations">> {
  const { tx } = context
  const task = await requireTask(tx, number)
  const others = [...(await unfinishedTasks(tx)), ...(await latestFinishedTasks(tx, FINISHED_SEARCHED))]
  const later = others.filter(({ after }) => after.includes(number))
  return {
    after: await viewCards(context, await loadTasks(tx, task.after)),
    before: await viewCards(context, later.slice(0, MAX_LATER)),
    beforeCount: later.length,
    rounds: await viewRounds(context, task),
  }
}

/** The original work and each revision of it, with their reviews. */
async function viewRounds(context: Context, task: StoredTask): Promise<Output<"taskRelations">["rounds"]> {
  const series = [await originalOf(context.tx, task.reviews ?? task.number)]
  const rounds: Output<"taskRelations">["rounds"] = []
  for (const one of series) {
    const about = await reviewsAndRevisionsOf(context.tx, one)
    series.push(...about.filter(({ revises }) => revises === one.number))
    const [work, ...reviews] = await viewCards(context, [one, ...about.filter(({ reviews }) => reviews === one.number)])
    if (work) rounds.push({ work, reviews })
  }
  return rounds[0]?.reviews.length ? rounds : []
}

/** No column has these links, so the stored JSON is searched for `"reviews":12,` and `"revises":12,`. Others match too. */
async function reviewsAndRevisionsOf(tx: ReadTransaction, { number }: StoredTask): Promise<StoredTask[]> {
  return (await tx.all(selectLaterWith, { number, pattern: `%"revi__s":${number},%` })).map(fromRow)
}

export async function viewChoices(
  context: Context,
  { words, for: number, chosen }: { words?: string; for?: number; chosen: number[] },
): Promise<Output<"taskChoices">> {
  const unfinished = await unfinishedTasks(context.tx)
  const edges = unfinished.flatMap((task) => dependenciesOf(task).map((from) => ({ from, to: task.number })))
  const bySource = groupBy(edges, ({ from }) => from)
  const later = reachable(number ?? 0, (task) => bySource.get(task)?.map(({ to }) => to) ?? [])
  const found = unfinished.filter((task) => task.number !== number).filter(matcherOf(context, words))
  const shown = found.slice(-MAX_CHOICES).reverse()
  return {
    chosen: await viewCards(context, await loadTasks(context.tx, chosen)),
    count: found.length,
    cards: await viewCards(context, shown),
    later: shown.filter((task) => later.has(task.number)).map(formatTaskId),
  }
}
