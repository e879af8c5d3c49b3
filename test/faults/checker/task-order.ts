import { BoardModel, type ModelTask } from "./board-model.js"
import type { IndexedRun, StoredMessage } from "./evidence.js"

/**
 * No task starts or is announced before its dependencies are done. Once they are, its owner is told and can start it.
 */
export function* taskOrder(run: IndexedRun): Iterable<string> {
  const board = new BoardModel(run)
  /** The tasks that have been announced since they last became due or changed owner. */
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

/** If a rule denies the assignment, it is enough to tell someone who can decide what to do. */
function announces(run: IndexedRun, { recipients }: StoredMessage, { owner, creator, title }: ModelTask): boolean {
  const isDenied = run.rulesFor(title).some(({ deny }) => deny)
  return (isDenied ? [owner, creator, "human"] : [owner]).some((name) => recipients.includes(name))
}
