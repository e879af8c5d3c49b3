import { Board, type ModelTask } from "./board-model.js"
import type { Case, Stored } from "./evidence.js"

/** No task starts, or is sent to its owner, before those that it waits for. Once it can start, its owner is told and may. */
export function* taskOrder(run: Case): Iterable<string> {
  const board = new Board(run)
  /** The tasks of which word has gone out since they became due, or got their owner. */
  const announced = new Set<ModelTask>()

  for (const event of run.log) {
    const { type, actor, message, data } = event
    const task = board.tasks.get(type === "message.sent" ? message?.task : data.task)
    if (task && type === "message.sent" && message.via === "hub") {
      if (!board.isDue(task) && / is yours/.test(message.text))
        yield `${task.id} was sent to its owner before it could start`
      if (board.isDue(task) && announces(run, message, task)) announced.add(task)
    } else if (task && type === "task.claimed") {
      const earlier = board.waitsFor(task)
      if (earlier.length > 0) yield `${task.id} started before ${earlier.join(" and ")}, which it waits for`
      else if (task.owner && task.owner !== actor) yield `${task.id} was claimed by ${actor}, but is ${task.owner}'s`
      else if (task.owner && board.isDue(task) && !announced.has(task))
        yield `${task.id} could start, and nobody was told`
    } else if (task && type === "task.finished" && board.waitsFor(task).length > 0)
      yield `${task.id} was finished before ${board.waitsFor(task).join(" and ")}, which it waits for`
    if (!type.startsWith("task.")) continue
    board.apply(event)
    if (type === "task.assigned") announced.delete(task)
    for (const other of announced) if (!board.unfinished.has(other) || !board.isDue(other)) announced.delete(other)
  }

  for (const task of board.unfinished) if (board.isDue(task)) yield `${task.id} waits for nothing, but was never done`
}

/** Where a rule denies the assignment, it is enough that someone hears who can decide. */
function announces(run: Case, { recipients }: Stored, { owner, creator, title }: ModelTask): boolean {
  const isDenied = run.rulesFor(title).some(({ deny }) => deny)
  return (isDenied ? [owner, creator, "human"] : [owner]).some((name) => recipients.includes(name))
}
