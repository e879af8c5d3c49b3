import { isInDoubt } from "../history.js"
import { type Case, groupBy } from "./evidence.js"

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

interface Tally {
  what: string
  /** How many events there must be, may be, and are. */
  accepted: number
  possible: number
  logged: number
}

/** For each thing that a member did to a task, its calls next to its events. */
export function* tallyTaskSteps(run: Case): Iterable<Tally> {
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

function idOf({ task, input }: Case["taskSteps"][number]): string {
  return task?.id ?? input.id
}
