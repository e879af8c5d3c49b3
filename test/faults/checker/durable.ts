import { isInDoubt, MARK } from "../history.js"
import { type Case, copyOf } from "./evidence.js"
import { tallyTaskSteps } from "./task-call-counts.js"

/** Whatever a client was told has happened is in the records, and what it was told has not happened is not. */
export function* durable(run: Case): Iterable<string> {
  for (const send of run.sends) {
    const { op, receipt, answer, error, text, kind } = send
    if (op === "ask" && (answer || error?.code === "timed_out") && !run.byText.has(text))
      yield `the request "${text}" ended, but is lost`
    if (!receipt) continue
    const stored = run.byId.get(receipt.id)
    if (!stored) yield `${receipt.id} has a receipt, but is lost`
    else if (
      stored.text !== text ||
      stored.kind !== kind ||
      stored.priority !== run.priorityOf(send) ||
      stored.seq !== receipt.event
    )
      yield `${receipt.id} is not stored as it was sent`
  }

  for (const [text, sends] of run.sendsByText) {
    // An `ask` can fail after its request is stored.
    const isRefused = sends.every((send) => send.op === "send" && send.error && !isInDoubt(send))
    if (isRefused && run.byText.has(text)) yield `"${text}" was refused with ${sends[0].error.code}, but is stored`
  }

  const handovers = new Set(
    run.eventsOf("message.delivered").map(({ message, data }) => copyOf(message.id, data.to, data.attempt)),
  )
  for (const { id, member, attempt, text } of run.sightings) {
    const stored = run.byId.get(id)
    // Of an erased message, a reader may have seen the text or what is left. Only a member's text is known afterwards.
    const isExcused = stored?.isErased && (stored.via === "hub" || !text.includes(MARK))
    if (stored?.text !== text && !isExcused) yield `${member} was handed ${id}, which is not stored as it was seen`
    else if (attempt && !handovers.has(copyOf(id, member, attempt)))
      yield `the handover of ${copyOf(id, member, attempt)} is lost`
  }

  const read = new Set(run.eventsOf("message.read").map(({ message, data }) => copyOf(message.id, data.to)))
  for (const { member, applied = [] } of run.callsOf("ack"))
    for (const id of applied)
      if (!read.has(copyOf(id, member))) yield `the confirmation of ${copyOf(id, member)} is lost`

  for (const { applied = [] } of run.callsOf("withdraw"))
    for (const id of applied) if (!run.byId.get(id)?.isWithdrawn) yield `the withdrawal of ${id} is lost`

  yield* tasksKept(run)
}

function* tasksKept(run: Case): Iterable<string> {
  for (const { what, accepted, logged } of tallyTaskSteps(run)) if (logged < accepted) yield `${what} is lost`

  const states = new Map(run.records.tasks.map(({ number, state }) => [`t${number}`, state]))
  for (const { verb, input, task } of run.taskSteps) {
    const ending = { cancel: "cancelled", finish: input.failed ? "failed" : "done" }[verb]
    if (ending && states.get(task.id) !== ending) yield `${task.id} was ${ending}, but is not stored so`
  }
}
