import { isInDoubt } from "../history.js"
import { groupBy, type IndexedRun } from "./evidence.js"

const EVENTS = {
  add: "task.added",
  edit: "task.edited",
  claim: "task.claimed",
  progress: "task.progressed",
  block: "task.blocked",
  unblock: "task.unblocked",
  finish: "task.finished",
  cancel: "task.cancelled",
}

interface TaskCallCount {
  what: string
  /** There must be at least `accepted` events and at most `possible`. The log has `logged`. */
  accepted: number
  possible: number
  logged: number
}

/** Counts the calls and the events for each combination of member, verb and task. */
export function* countTaskCalls(run: IndexedRun): Iterable<TaskCallCount> {
  const events = groupBy(
    run.log.filter(({ data }) => data.task),
    ({ type, actor, data }) => `${type} ${actor} ${data.task}`,
  )
  const calls = run.callsOf("task").filter((call) => call.task || (isInDoubt(call) && call.input.id))
  for (const [name, all] of groupBy(calls, (call) => `${EVENTS[call.verb]} ${call.member} ${idOf(call)}`)) {
    const [{ member, verb }] = all
    const keys = (some: typeof all) => new Set(some.map(({ key }) => key)).size
    const accepted = keys(all.filter(({ task }) => task))
    yield {
      what: `${member}'s ${verb} of ${idOf(all[0])}`,
      // Claiming a task that one has claimed already changes nothing.
      accepted: verb === "claim" ? Math.min(accepted, 1) : accepted,
      possible: keys(all),
      logged: events.get(name)?.length ?? 0,
    }
  }
}

function idOf({ task, input }: IndexedRun["acceptedTaskCalls"][number]): string {
  return task?.id ?? input.id
}
