import type { BoardColumn } from "../../../contract/board-columns.js"
import type { Output } from "../../../contract/operations.js"
import { query } from "../../store/query.js"
import type { Context } from "../../team/context.js"
import { byPriority } from "../board.js"
import { latestFinishedTasks, type StoredTask, unfinishedTasks } from "../tasks.js"
import { viewCards } from "./cards.js"
import { findFinished, matcherOf } from "./search.js"

const DEFAULT_LIMIT = 20

const countFinished = query(({ selectFrom }) =>
  selectFrom("tasks")
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where("unfinished", "=", 0),
)

/** Those that can start come first, and then the more urgent. */
function byPlaceInColumn(a: StoredTask, b: StoredTask): number {
  const waits = ({ state, readySince }: StoredTask) => Number(state === "open" && readySince === null)
  return waits(a) - waits(b) || byPriority(a, b)
}

export async function viewColumns(
  context: Context,
  { words, limits = {} }: { words?: string; limits?: Partial<Record<BoardColumn, number>> },
): Promise<Output<"board">> {
  const { tx } = context
  const limitOf = (name: BoardColumn) => limits[name] ?? DEFAULT_LIMIT
  const column = async (name: BoardColumn, tasks: StoredTask[], count = tasks.length) => ({
    count,
    cards: await viewCards(context, tasks.slice(0, limitOf(name))),
  })
  const unfinished = (await unfinishedTasks(tx)).filter(matcherOf(context, words))
  const inState = (...states: StoredTask["state"][]) =>
    unfinished.filter(({ state }) => states.includes(state)).sort(byPlaceInColumn)
  return {
    open: await column("open", inState("open")),
    active: await column("active", inState("active", "checking")),
    blocked: await column("blocked", inState("blocked")),
    finished: words
      ? await column("finished", await findFinished(context, words))
      : await column(
          "finished",
          await latestFinishedTasks(tx, limitOf("finished")),
          Number((await tx.first(countFinished))?.count ?? 0),
        ),
  }
}
