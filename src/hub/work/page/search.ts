import { query } from "../../store/query.js"
import type { Context } from "../../team/context.js"
import { formatTaskId, fromRow, loadTasks, type StoredTask } from "../tasks.js"

// A search is a task's id, or words of which each is in the title or in the owner's name.

const selectFinishedWith = query(({ selectFrom, each }, p: { pattern: string; owners: readonly number[] }) =>
  selectFrom("tasks")
    .selectAll()
    .where("finished_at", "is not", null)
    .where((eb) => eb.or([eb(eb.fn("lower", ["details"]), "like", p.pattern), eb("owner", "in", each(p.owners))])),
)

function numberIn(words: string): number | null {
  const digits = /^#?t?(\d{1,9})$/i.exec(words)?.[1]
  return digits ? Number(digits) : null
}

export function matcherOf({ roster }: Context, words = ""): (task: StoredTask) => boolean {
  const [wanted, number] = [words.toLowerCase().split(" "), numberIn(words)]
  return (task) => {
    if (!words || task.number === number) return true
    const text = `${task.title} ${task.owner === null ? "" : roster.get(task.owner).name}`.toLowerCase()
    return wanted.every((word) => text.includes(word) || word === formatTaskId(task))
  }
}

/** The latest first. */
export async function findFinished(context: Context, words: string): Promise<StoredTask[]> {
  const { tx, roster } = context
  // The database only narrows the search, by the longest part that JSON and its `lower` leave as it is.
  const parts = words.toLowerCase().match(/[a-z\d]+/g) ?? []
  const [part = ""] = parts.filter((one) => numberIn(one) === null).sort((a, b) => b.length - a.length)
  const owners = roster.all.filter(({ name }) => name.toLowerCase().includes(part)).map(({ id }) => id)
  const number = numberIn(words)
  const found = [
    ...(await tx.all(selectFinishedWith, { pattern: `%${part || (number ?? "")}%`, owners: part ? owners : [] })).map(
      fromRow,
    ),
    ...(await loadTasks(tx, number === null ? [] : [number])).filter(({ finishedAt }) => finishedAt !== null),
  ]
  return [...new Map(found.map((task) => [task.number, task])).values()]
    .filter(matcherOf(context, words))
    .sort((a, b) => (b.finishedAt ?? 0) - (a.finishedAt ?? 0) || b.number - a.number)
}
