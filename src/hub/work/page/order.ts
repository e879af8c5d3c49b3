import type { Output } from "../../../contract/operations.js"
import { groupBy } from "../../../core/group-by.js"
import type { Context } from "../../team/context.js"
import { waitingForEach } from "../dependencies.js"
import { requireTask, type StoredTask, unfinishedTasks } from "../tasks.js"
import { viewCards } from "./cards.js"

// What waits for what. Every walk here is a loop, since a chain of tasks can be longer than the stack is deep.

type Links = (task: number) => readonly number[]

export async function viewOrder(
  context: Context,
  { around, limit }: { around?: number; limit: number },
): Promise<Output<"taskOrder">> {
  const { tx } = context
  const unfinished = await unfinishedTasks(tx)
  const waits = await waitingForEach(tx, unfinished)
  const edges = [...waits].flatMap(([to, all]) => all.map(({ number: from }) => ({ from, to })))
  const bySource = groupBy(edges, ({ from }) => from)
  const earlier: Links = (task) => waits.get(task)?.map(({ number }) => number) ?? []
  const later: Links = (task) => bySource.get(task)?.map(({ to }) => to) ?? []
  const both: Links = (task) => [...earlier(task), ...later(task)]
  const tasks = new Map([...unfinished, ...[...waits.values()].flat()].map((task) => [task.number, task]))

  const groups: Set<number>[] = []
  if (around === undefined) {
    const placed = new Set<number>()
    for (const first of [...tasks.keys()].sort((a, b) => a - b)) {
      if (placed.has(first)) continue
      const group = reachable(first, both)
      for (const task of group) placed.add(task)
      groups.push(group)
    }
  } else {
    await requireTask(tx, around)
    groups.push(new Set([...reachable(around, earlier), ...reachable(around, later)]))
  }

  const order: Output<"taskOrder"> = { count: 0, groups: [] }
  for (const group of groups.filter(({ size }) => size > 1)) {
    const room = limit - order.count
    order.count += group.size
    if (room <= 0) continue
    const shown = inOrder(group, earlier, later).slice(0, room)
    order.groups.push(
      await viewCards(
        context,
        shown.flatMap((number): StoredTask | [] => tasks.get(number) ?? []),
      ),
    )
  }
  return order
}

export function reachable(first: number, links: Links): Set<number> {
  const found = new Set([first])
  for (const task of found) for (const next of links(task)) found.add(next)
  return found
}

/** Each task comes as soon as possible after the last that it waits for, which keeps the lines between them short. */
function inOrder(group: ReadonlySet<number>, earlier: Links, later: Links): number[] {
  const unplaced = new Map([...group].map((task) => [task, earlier(task).filter((one) => group.has(one)).length]))
  const ready = [...group].filter((task) => unplaced.get(task) === 0).sort((a, b) => b - a)
  const order: number[] = []
  for (let task = ready.pop(); task !== undefined; task = ready.pop()) {
    order.push(task)
    for (const next of later(task).toReversed()) {
      const left = (unplaced.get(next) ?? 0) - 1
      unplaced.set(next, left)
      if (left === 0) ready.push(next)
    }
  }
  return order
}
