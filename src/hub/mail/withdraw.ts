import { messageWithdrawn } from "../../contract/events/mail.js"
import { MODES, type Mode, type Priority } from "../../contract/kinds.js"
import { EarshotError } from "../../core/errors.js"
import { query } from "../store/query.js"
import type { SendContext, WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { deliveriesOf, endDelivery, type StoredDelivery } from "./deliveries.js"
import { findMessage, loadMessage, requireMessage, type StoredMessage } from "./messages.js"
import { sendNotice } from "./notices.js"
import { isUnanswered, setRequestState, undoAnswer } from "./requests.js"

const markWithdrawn = query(({ updateTable }, p: { seq: number }) =>
  updateTable("messages").set({ withdrawn: 1 }).where("seq", "=", p.seq),
)

/** The sender may withdraw a message, and a human may dismiss one of the hub's. */
export async function requireWithdrawable(call: SendContext, id: string): Promise<StoredMessage> {
  const { speaker, roster } = call
  const message = await requireMessage(call, id)
  if (message.sender === speaker.id || (message.sender === SYSTEM_MEMBER.id && speaker.human)) return message
  throw new EarshotError(
    "forbidden",
    `only its sender, ${roster.get(message.sender).name}, can withdraw or replace ${id}.`,
  )
}

/** Takes a message out of every queue. Returns the deliveries of those who may have seen it. */
export async function withdrawMessage(
  change: WriteContext,
  message: StoredMessage,
  actor: Teammate,
): Promise<StoredDelivery[]> {
  if (message.withdrawn) return []
  const { tx } = change
  await tx.run(markWithdrawn, message)
  tx.emit(messageWithdrawn, { actor, message }, {})

  const deliveries = await deliveriesOf(tx, message.seq)
  for (const { recipient, isPending } of deliveries) {
    if (isPending) await endDelivery(tx, { message: message.seq, recipient }, "withdrawn")
  }
  if (isUnanswered(message)) {
    await setRequestState(change, message, "withdrawn")
    await clearEscalation(change, message)
  }
  const request = message.reply_to === null ? undefined : await findMessage(tx, message.reply_to)
  if (request) await undoAnswer(change, request, message)

  return deliveries.filter(({ attempts, state }) => attempts > 0 || state === "read" || state === "answered")
}

/** Once a request that timed out has ended, the humans have nothing left to decide. */
export async function clearEscalation(change: WriteContext, request: StoredMessage): Promise<void> {
  if (request.escalation !== null) await clearNotice(change, request.escalation)
}

/** Takes one of the hub's escalations off the humans' list, unless they have dealt with it. */
export async function clearNotice(change: WriteContext, seq: number): Promise<void> {
  const escalation = await loadMessage(change.tx, seq)
  if (isUnanswered(escalation)) await withdrawMessage(change, escalation, SYSTEM_MEMBER)
}

/** The notice has the withdrawn message's mode, but is quiet for a reader whom the replacement wakes anyway. */
export async function notifyReaders(
  change: WriteContext,
  message: StoredMessage,
  readers: readonly StoredDelivery[],
  replacement?: { id: string; wakes(member: number): boolean },
): Promise<void> {
  const { roster } = change
  const sender = roster.get(message.sender).name
  const text = replacement
    ? `${sender} replaced ${message.id} with ${replacement.id}.`
    : `${sender} withdrew ${message.id}, which you were given earlier.`
  const modeFor = ({ mode, recipient }: StoredDelivery): Mode =>
    mode === "wake" && replacement?.wakes(recipient) ? "quiet" : mode

  for (const mode of MODES) {
    const to = readers
      .filter((reader) => modeFor(reader) === mode)
      .map(({ recipient }) => roster.get(recipient))
      .filter(({ retired }) => !retired)
    const priority = message.priority as Priority
    if (to.length > 0) await sendNotice(change, { to, kind: "heads_up", mode, priority, text, about: message })
  }
}
