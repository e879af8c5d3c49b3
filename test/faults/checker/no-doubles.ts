import { failedByFault, isInDoubt } from "../history.js"
import { copyKey, groupBy, HUB, type IndexedRun } from "./evidence.js"
import { countTaskCalls } from "./task-call-counts.js"

/** One idempotency key has one effect and one result, and two keys have two. Every timer fires once. */
export function* noDoubles(run: IndexedRun): Iterable<string> {
  for (const [text, sends] of run.sendsByText) {
    // If the workload gives no key, the SDK makes one for each call.
    const intended = new Set(sends.map((send) => send.key ?? send)).size
    const stored = run.byText.get(text) ?? []
    if (stored.length > intended)
      yield `"${text}" is stored ${stored.length} times, as ${stored.map(({ id }) => id).join(" and ")}`
    const ids = sends.flatMap(({ key, receipt }) => (!key && receipt ? receipt.id : []))
    if (new Set(ids).size < ids.length) yield `${ids[0]} was taken for a duplicate because of its text`
  }

  const keyed = run.sends.filter(({ key }) => key)
  for (const [key, sends] of groupBy(keyed, ({ member, key }) => `${member}'s key "${key}"`)) {
    const accepted = sends.filter(({ receipt }) => receipt)
    const [first] = accepted
    if (accepted.some(({ text }) => text !== first.text)) yield `${key} was accepted with other content`
    else if (accepted.some(({ receipt }) => receipt.id !== first.receipt.id)) yield `${key} gave two results`
    else if (accepted.filter(({ receipt }) => !receipt.duplicate).length > 1) yield `${key} was new twice`
    for (const send of sends.filter((one) => one.error && !isInDoubt(one))) {
      const { error, text, began } = send
      const hasOtherContent = sends.some((other) => other.text !== text && (other.receipt || isInDoubt(other)))
      if (error.code === "key_reused" && !hasOtherContent) yield `${key} was refused for the same content`
      else if (first?.text === text && first.ended < began) yield `${key} gave ${error.code}, and not its first result`
    }
  }

  const keyedTakes = run.callsOf("take").filter(({ key, got }) => key && got?.length)
  for (const [key, [first, ...repeats]] of groupBy(keyedTakes, ({ key }) => key)) {
    const isNew = ({ id, attempt }) => !first.got.some((had) => had.id === id && had.attempt === attempt)
    if (repeats.some(({ got }) => got.some(isNew)))
      yield `the take with the key "${key}" took more when it was repeated`
  }

  // No answer is withdrawn in a run, so no request opens a second time.
  for (const type of ["message.withdrawn", "request.answered", "request.timed_out"])
    for (const [id, events] of groupBy(run.eventsOf(type), ({ message }) => message.id))
      if (events.length > 1) yield `${id} has ${events.length} events ${type}`

  // An asker may also be told, once, that a turn ended without its answer.
  const isOfTurn = ({ text }) => text.includes("ended its turn")
  for (const [name, events] of groupBy(run.eventsOf("request.overlooked"), ({ message, data }) =>
    copyKey(message.id, data.by),
  ))
    if (events.length > 1) yield `${name} was reported as unanswered ${events.length} times`
  const flags = run.messages.filter((one) => one.from === HUB && one.kind === "flag" && one.refSeq && !isOfTurn(one))
  for (const [seq, notices] of groupBy(flags, ({ refSeq }) => refSeq))
    if (notices.length > 1)
      yield `the asker of ${run.bySeq.get(seq)?.id} was told ${notices.length} times that it timed out`

  yield* taskCallsApplyOnce(run)
}

function* taskCallsApplyOnce(run: IndexedRun): Iterable<string> {
  for (const { what, possible, logged } of countTaskCalls(run))
    if (logged > possible) yield `${what} took effect ${logged} times`

  const titles = run.records.tasks.map(({ details }) => JSON.parse(details).title)
  const stored = groupBy(titles, (title) => title)
  const firsts = new Map(run.acceptedTaskCalls.map((call) => [call.key, call]))
  for (const { verb, input } of firsts.values())
    if (verb === "add" && stored.get(input.title)?.length > 1) yield `the task "${input.title}" was added twice`

  for (const call of run.callsOf("task")) {
    const first = firsts.get(call.key)
    if (first?.ended < call.began && !failedByFault(call) && call.task?.id !== first.task.id)
      yield `${call.member}'s ${call.verb} of ${first.task.id} had another result when it was repeated`
  }
}
