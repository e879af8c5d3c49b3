import { type Case, copyOf, groupBy, HUB, type Logged } from "./evidence.js"

const MOST_FAILURES = 5

interface Copy {
  state: "queued" | "held" | "read" | "withdrawn" | "set aside"
  attempts: number
  failures: number
  heldSince: number
}

/** Every copy stays until its reader confirms it, it is withdrawn or erased, or it has failed five times and a human is told. */
export function* atLeastOnce(run: Case): Iterable<string> {
  const copies = new Map<string, Copy>()
  for (const { id, recipients } of run.messages)
    for (const to of recipients) copies.set(copyOf(id, to), { state: "queued", attempts: 0, failures: 0, heldSince: 0 })
  for (const event of run.log) if (event.message) yield* replay(run, copies, event)
  yield* endings(run, copies)

  const handed = run.sightings.filter(({ attempt }) => attempt)
  for (const [handover, all] of groupBy(handed, ({ id, member, attempt }) => copyOf(id, member, attempt)))
    if (all.some(({ reader }) => reader !== all[0].reader)) yield `${handover} had two holders`

  const pushed = new Set(run.sightings.filter(({ how }) => how === "wait").map(({ id }) => id))
  for (const { mustWake, receipt, to } of run.sends)
    if (mustWake && receipt && !pushed.has(receipt.id)) yield `${copyOf(receipt.id, to)} never woke its blocked reader`
}

function* replay({ plan }: Case, copies: Map<string, Copy>, { type, at, message, data }: Logged): Iterable<string> {
  const isEnded = ({ state }: Copy) => state !== "queued" && state !== "held"
  if (type === "message.withdrawn") {
    for (const copy of message.recipients.map((to) => copies.get(copyOf(message.id, to))))
      if (!isEnded(copy)) copy.state = "withdrawn"
  }
  const name = copyOf(message.id, data.to)
  const copy = copies.get(name)
  if (!copy) return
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
    if (copy.failures + 1 < MOST_FAILURES) yield `${name} was set aside at failure ${copy.failures + 1}`
    copy.state = "set aside"
  } else if (type === "message.read") copy.state = "read"
}

function* endings(run: Case, copies: Map<string, Copy>): Iterable<string> {
  const confirmed = new Set([
    ...run.callsOf("ack").flatMap(({ ids, member }) => ids.map((id) => copyOf(id, member))),
    ...run.sends.flatMap(({ replyTo, answer, member }) =>
      (replyTo ?? answer) ? copyOf(replyTo ?? answer.id, member) : [],
    ),
  ])
  const withdrawn = new Set(run.callsOf("withdraw").flatMap(({ ids }) => ids))
  const isEscalation = ({ from, kind }) => from === HUB && kind === "escalation"
  const escalated = new Set(run.messages.filter(isEscalation).map(({ refSeq }) => refSeq))

  for (const message of run.messages) {
    const send = run.sendOf(message)
    for (const to of run.addressees(message)) {
      const name = copyOf(message.id, to)
      const state = copies.get(name)?.state
      if (!state) yield `${name} was never queued`
      else if (state === "queued" || state === "held")
        yield `${name} is still ${state}, though its readers took all they could`
      else if (state === "read" && !confirmed.has(name)) yield `${name} is read, but no reader confirmed it`
      else if (state === "withdrawn" && send && !withdrawn.has(message.id) && !message.isErased)
        yield `${name} was withdrawn by nobody`
      else if (state === "set aside" && !escalated.has(message.seq) && !isEscalation(message))
        yield `${name} was set aside, and no human was told`
    }
  }
}
