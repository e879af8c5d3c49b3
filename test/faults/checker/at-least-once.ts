import { copyKey, groupBy, HUB, type IndexedRun, type LoggedEvent } from "./evidence.js"

const MAX_FAILURES = 5
/** A commit has one time for all its calls, which may be from before one of them came. */
const CLOCK_SLACK = 1000

interface Copy {
  state: "queued" | "held" | "read" | "withdrawn" | "set aside"
  attempts: number
  failures: number
  heldSince: number
}

/**
 * Every copy stays queued until it is acknowledged, withdrawn or erased, or has failed five times and been escalated.
 */
export function* atLeastOnce(run: IndexedRun): Iterable<string> {
  const copies = new Map<string, Copy>()
  for (const { id, recipients } of run.messages)
    for (const to of recipients)
      copies.set(copyKey(id, to), { state: "queued", attempts: 0, failures: 0, heldSince: 0 })
  for (const event of run.log) if (event.message) yield* replay(run, copies, event)
  yield* finalStates(run, copies)
  yield* broughtAgain(run)

  const handed = run.observations.filter(({ attempt }) => attempt)
  for (const [handover, all] of groupBy(handed, ({ id, member, attempt }) => copyKey(id, member, attempt)))
    if (all.some(({ reader }) => reader !== all[0].reader)) yield `${handover} had two holders`

  const pushed = new Set(run.observations.filter(({ how }) => how === "wait").map(({ id }) => id))
  for (const { mustWake, receipt, to } of run.sends)
    if (mustWake && receipt && !pushed.has(receipt.id)) yield `${copyKey(receipt.id, to)} never woke its blocked reader`
}

/** Applies one event to the model of a copy, and reports a transition that isn't allowed. */
function* replay(
  { plan }: IndexedRun,
  copies: Map<string, Copy>,
  { type, at, message, data }: LoggedEvent,
): Iterable<string> {
  const isEnded = ({ state }: Copy) => state !== "queued" && state !== "held"
  if (type === "message.withdrawn") {
    for (const copy of message.recipients.map((to) => copies.get(copyKey(message.id, to))))
      if (!isEnded(copy)) copy.state = "withdrawn"
  }
  const name = copyKey(message.id, data.to)
  const copy = copies.get(name)
  if (!copy) return
  if (copy.state === "read" && data.why === "turn_died") {
    copy.state = "queued"
    return
  }
  if (isEnded(copy)) return yield `${name} was ${copy.state}, and then came ${type}`

  if (type === "message.delivered") {
    if (copy.state === "held") yield `${name} had two holders`
    if (data.attempt !== copy.attempts + 1) yield `${name} had attempt ${data.attempt} after attempt ${copy.attempts}`
    Object.assign(copy, { state: "held", attempts: data.attempt, heldSince: at })
  } else if (type === "message.returned") {
    if (data.why === "lease_over" && at < copy.heldSince + plan.lease)
      yield `${name} was taken back before its lease ended`
    Object.assign(copy, { state: "queued", failures: copy.failures + (data.why === "released" ? 0 : 1) })
  } else if (type === "message.set_aside") {
    if (copy.failures + 1 < MAX_FAILURES) yield `${name} was set aside at failure ${copy.failures + 1}`
    copy.state = "set aside"
  } else if (type === "message.read") copy.state = "read"
}

function* finalStates(run: IndexedRun, copies: Map<string, Copy>): Iterable<string> {
  const acknowledged = new Set([
    ...run.callsOf("ack").flatMap(({ ids, member }) => ids.map((id) => copyKey(id, member))),
    ...run.sends.flatMap(({ replyTo, answer, member }) =>
      (replyTo ?? answer) ? copyKey(replyTo ?? answer.id, member) : [],
    ),
  ])
  const withdrawn = new Set(run.callsOf("withdraw").flatMap(({ ids }) => ids))
  const isEscalation = ({ from, kind }) => from === HUB && kind === "escalation"
  const escalated = new Set(run.messages.filter(isEscalation).map(({ refSeq }) => refSeq))

  for (const message of run.messages) {
    const send = run.sendOf(message)
    for (const to of run.expectedRecipients(message)) {
      const name = copyKey(message.id, to)
      const state = copies.get(name)?.state
      if (!state) yield `${name} was never queued`
      else if (state === "queued" || state === "held")
        yield `${name} is still ${state}, though its readers took all they could`
      else if (state === "read" && !acknowledged.has(name)) yield `${name} is read, but no reader confirmed it`
      else if (state === "withdrawn" && send && !withdrawn.has(message.id) && !message.isErased)
        yield `${name} was withdrawn by nobody`
      else if (state === "set aside" && !escalated.has(message.seq) && !isEscalation(message))
        yield `${name} was set aside, and no human was told`
    }
  }
}

/** Mail that was read comes again if its turn died, and only then. */
function* broughtAgain(run: IndexedRun): Iterable<string> {
  const deaths = run.callsOf("hook").filter(({ lost }) => lost)
  const returns = run.eventsOf("message.returned").filter(({ data }) => data.why === "turn_died")
  const returned = new Set(returns.map(({ message, data }) => copyKey(message.id, data.to)))
  for (const { member, lost, error } of deaths)
    for (const id of error ? [] : lost)
      if (!returned.has(copyKey(id, member)) && !run.byId.get(id)?.isWithdrawn)
        yield `${copyKey(id, member)} was taken by a turn that died, and didn't come again`
  // A confirmation that was in doubt may have taken effect, so a turn may have had more than its hook knew.
  for (const { at, message, data } of returns)
    if (!deaths.some(({ member, began }) => member === data.to && began <= at + CLOCK_SLACK))
      yield `${copyKey(message.id, data.to)} came again, though no turn had died with it`
}
