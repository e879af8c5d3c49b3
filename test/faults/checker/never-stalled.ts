import { type Call, graceOf } from "../history.js"
import { groupBy, type IndexedRun } from "./evidence.js"
import { WorkModel } from "./work-model.js"

// The hub's view of who is working is not used. A member works when the history has a call of its own, and a decider
// knows of a stall while a notice of it stands.

const STEP = 250

/**
 * Each unfinished task and open request is worked on, waits for work that is, or is in front of a decider. A stall is
 * told once, and taken back.
 */
export function* neverStalled(run: IndexedRun): Iterable<string> {
  yield* neverLeftLying(run)
  yield* toldOnce(run)
  yield* takenBack(run)
}

/** Waiting for mail, looking on, and a wake that starts no turn are no work. */
function isWork(call: Call): boolean {
  if (call.op === "hook") return !call.isStale
  return ["send", "ask", "task"].includes(call.op) || (call.op === "take" && call.got?.length > 0)
}

/** Steps through the run. The grace starts anew after each fault, since a hub that is down can notice nothing. */
function* neverLeftLying(run: IndexedRun): Iterable<string> {
  const { log, calls, outages, plan } = run
  const stepOf = (time: number) => Math.ceil(time / STEP)
  const work = groupBy(calls.filter(isWork), ({ began, ended = began }) => stepOf(ended))
  const end = calls.reduce((latest, { ended = 0 }) => Math.max(latest, ended), 0)
  const model = new WorkModel(run)
  const seenToAt = new Map<string, number>()
  const reported = new Set<string>()

  let next = 0
  for (let step = stepOf(log[0].at); step <= stepOf(end); step++) {
    const time = step * STEP
    while (log[next]?.at <= time) model.apply(log[next++])
    const isDisturbed = outages.some(({ began, ended }) => stepOf(began) <= step && step <= stepOf(ended))
    const atWork = new Set(work.get(step)?.map(({ member }) => member))
    for (const { id, holders, isSeenTo } of model.items(atWork)) {
      if (isSeenTo || isDisturbed || !seenToAt.has(id)) seenToAt.set(id, time)
      if (time - seenToAt.get(id) <= graceOf(plan) || reported.has(id)) continue
      reported.add(id)
      yield `${id} lay with ${holders.join(" and ")} for over ${graceOf(plan) / 1000} s, and no decider was told`
    }
  }
}

/** A second notice of the same cause needs a new stall, and so a call by one of its members in between. */
function* toldOnce(run: IndexedRun): Iterable<string> {
  const calls = groupBy(run.calls, ({ member }) => member)
  const causes = new Map<string, string>()
  const latest = new Map<string, { id: string; at: number }>()
  for (const { type, at, message, data } of run.log) {
    if (type === "stall.began") causes.set(data.member, data.cause)
    if (type !== "message.sent") continue
    for (const member of message?.stalled ?? []) {
      for (const decider of message.recipients) {
        const key = `${decider} ${member} ${causes.get(member)}`
        const before = latest.get(key)
        latest.set(key, { id: message.id, at })
        const isBetween = (call: Call) => call.began <= at && !(call.ended < before.at) && isWork(call)
        if (before && !message.stalled.some((one) => calls.get(one)?.some(isBetween)))
          yield `${decider} was told twice of one stall of ${member}'s, in ${before.id} and ${message.id}`
      }
    }
  }
}

/** A notice may outlast the run only if one of its members still has work. */
function* takenBack(run: IndexedRun): Iterable<string> {
  const model = new WorkModel(run)
  for (const event of run.log) model.apply(event)
  const busy = new Set([...model.items(new Set())].flatMap(({ holders }) => holders))
  for (const { id, stalled, isWithdrawn } of run.messages)
    if (stalled.length > 0 && !isWithdrawn && !stalled.some((one) => busy.has(one)))
      yield `the notice ${id} was never taken back, though ${stalled.join(" and ")} went on`
}
