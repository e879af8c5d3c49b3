import { CANARY, isInDoubt } from "../history.js"
import { copyKey, type IndexedRun } from "./evidence.js"
import { countTaskCalls } from "./task-call-counts.js"

/** Everything that a client was told succeeded is stored, and nothing that it was told failed. */
export function* durable(run: IndexedRun): Iterable<string> {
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
    run.eventsOf("message.delivered").map(({ message, data }) => copyKey(message.id, data.to, data.attempt)),
  )
  for (const { id, member, attempt, text } of run.observations) {
    const stored = run.byId.get(id)
    // A reader may have seen an erased message before or after the erase, and only a member's original text is known.
    const mayDiffer = stored?.isErased && (stored.via === "hub" || !text.includes(CANARY))
    if (stored?.text !== text && !mayDiffer) yield `${member} was handed ${id}, which is not stored as it was seen`
    else if (attempt && !handovers.has(copyKey(id, member, attempt)))
      yield `the handover of ${copyKey(id, member, attempt)} is lost`
  }

  const read = new Set(run.eventsOf("message.read").map(({ message, data }) => copyKey(message.id, data.to)))
  for (const { member, applied = [] } of run.callsOf("ack"))
    for (const id of applied)
      if (!read.has(copyKey(id, member))) yield `the confirmation of ${copyKey(id, member)} is lost`

  for (const { applied = [] } of run.callsOf("withdraw"))
    for (const id of applied) if (!run.byId.get(id)?.isWithdrawn) yield `the withdrawal of ${id} is lost`

  yield* taskCallsAreStored(run)
}

function* taskCallsAreStored(run: IndexedRun): Iterable<string> {
  for (const { what, accepted, logged } of countTaskCalls(run)) if (logged < accepted) yield `${what} is lost`

  const states = new Map(run.records.tasks.map(({ number, state }) => [`t${number}`, state]))
  for (const { verb, input, task } of run.acceptedTaskCalls) {
    const ending = { cancel: "cancelled", finish: input.failed ? "failed" : "done" }[verb]
    if (ending && states.get(task.id) !== ending) yield `${task.id} was ${ending}, but is not stored so`
  }
}
