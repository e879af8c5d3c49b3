import type { Message } from "../../contract/message.js"
import type { mailOperations } from "../../contract/operations/mail.js"
import { listNames } from "../../contract/wording/names.js"
import { EarshotError } from "../../core/errors.js"
import type { Context, Handler, WriteCall } from "../team/context.js"
import { pendingResponders } from "./deadlines.js"
import { deliveriesOf } from "./deliveries.js"
import { leaseMessages } from "./leases.js"
import { loadMessage, requireMessage, type StoredMessage, viewMessage } from "./messages.js"
import { findPending } from "./queue.js"
import { recordCausesAmong, UNNAMED_READER } from "./take.js"

/** Blocks until the caller's request is answered. It fails early if no answer can come, and says why. */
export const answerHandler: Handler<typeof mailOperations.answer> = {
  async run(call, { id, reader = UNNAMED_READER }) {
    const { tx, speaker } = call
    const request = await requireMessage(call, id)
    if (request.sender !== speaker.id || request.request_state === null) {
      throw new EarshotError("invalid_input", `${id} is not a request of ${speaker.name}'s.`)
    }
    if (request.request_state === "withdrawn") throw new EarshotError("withdrawn", `request ${id} was withdrawn.`)
    if (request.answer !== null && !speaker.paused)
      return takeAnswer(call, await loadMessage(tx, request.answer), reader)

    const deliveries = await deliveriesOf(tx, request.seq)
    const pending = pendingResponders(call, deliveries)
    const names = listNames(pending, "or")
    const staysOpen = `Request ${id} stays open, and its answer will come to your inbox.`
    if (request.request_state === "timed_out") {
      if (deliveries.every(({ state, copied }) => copied || state === "set_aside") && names) {
        const hint = "The human has been told why, and earshot status shows it."
        throw new EarshotError("timed_out", `${names} failed on request ${id}, which was set aside.`, hint)
      }
      const hint = "The human has been told. A late answer will come to your inbox."
      throw new EarshotError("timed_out", `request ${id} timed out with no answer${names && ` from ${names}`}.`, hint)
    }
    const from = request.answer === null ? pending.map((member) => member.id) : []
    if (from.length > 0 && (await isDeadlock(call, from, speaker.id))) {
      const why = `stopped waiting, because ${names} is waiting for ${speaker.name} in turn.`
      throw new EarshotError("deadlock", why, `Read your inbox and answer. ${staysOpen}`)
    }
    const hasJustIgnored =
      call.wait.reason && from.length > 0 && from.every((member) => call.sessions.of(member)?.reminders[id] === 2)
    if (hasJustIgnored) {
      const hint = `${staysOpen} There is a notice about it there now.`
      throw new EarshotError("wait_over", `${names} ended its turn without answering.`, hint)
    }
    if (call.wait.isOver) {
      const why = request.answer === null ? `no answer from ${names} yet.` : `${speaker.name} is paused.`
      throw new EarshotError("wait_over", why, request.answer === null ? staysOpen : "The answer is in its inbox.")
    }
    return call.wait.park(speaker.id, { for: "answer", request: request.seq, from })
  },
  // No result is kept for a repeated key, since asking again gives the same answer.
  repeat: { keep: () => undefined },
}

/** The result has an `attempt` if this reader now holds the lease, and so must confirm the message. */
async function takeAnswer(call: WriteCall, answer: StoredMessage, reader: string): Promise<Message> {
  const row = await findPending(call.tx, call.speaker.id, answer.id)
  const [held] = row?.holder === null ? await leaseMessages(call, [row], reader) : [row]
  if (held) await recordCausesAmong(call, [held])
  return { ...viewMessage(call.roster, answer), ...(held?.holder === reader && { attempt: held.attempts }) }
}

/** Whether all of `members` are waiting for `asker`, directly or through other waiting members. */
async function isDeadlock(context: Context, members: readonly number[], asker: number): Promise<boolean> {
  const stuck = new Set(members)
  for (const member of stuck) {
    const reasons = context.waits.reasonsOf(member)
    // A program that listens to its inbox while it asks is not stuck.
    if (reasons.some((reason) => reason.for === "mail")) return false
    if (member === asker) continue
    const asks = reasons.filter((reason) => reason.for === "answer")
    if (asks.length === 0) return false
    for (const { request, from } of asks) {
      // The request may have been answered earlier in this transaction.
      if ((await loadMessage(context.tx, request)).request_state !== "open") return false
      for (const next of from) stuck.add(next)
    }
  }
  return stuck.has(asker)
}
