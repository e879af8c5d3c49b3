import { KINDS, traitsOf } from "../../contract/kinds.js"
import type { Delivery, Receipt } from "../../contract/message.js"
import { absenceNote } from "../../contract/wording/receipt.js"
import { isoTime } from "../../core/clock.js"
import { listed } from "../../core/text.js"
import type { SendContext } from "../team/context.js"
import { describeAbsence } from "../team/presence.js"
import type { Draft, Recorded } from "./draft.js"
import { sendersWithPendingMail } from "./enqueue.js"
import { contentOf, loadMessages, type StoredMessage } from "./messages.js"
import { listQueuedFrom } from "./queue.js"

const MAX_ACKNOWLEDGEMENT_SIZE = 5000

/** What the sender is told of its message. It only reads. */
export async function receiptFor(call: SendContext, draft: Draft, { id, seq, deadline }: Recorded): Promise<Receipt> {
  const deliveries = deliveriesFor(call, draft)
  const stalled = deliveries.filter(({ to, absence }) => absence && call.roster.find(to)?.stall)
  return {
    id,
    duplicate: false,
    event: seq,
    route: draft.route,
    deliveries,
    request: draft.needsAnswer ? { state: "open", deadline: isoTime(deadline) } : null,
    notes: [
      ...stalled.map(absenceNote),
      ...draft.notes,
      ...passiveNotes(draft, deliveries),
      ...absenceNotes(deliveries.filter((delivery) => !stalled.includes(delivery))),
      ...(await crossingNotes(call, draft)),
    ],
    ...(draft.room && { room: draft.room.name }),
  }
}

function deliveriesFor(call: SendContext, { recipients }: Draft): Delivery[] {
  return [...recipients.values()].map(({ member, mode }) => {
    const absence = describeAbsence(call, member)
    return { to: member.name, mode, state: "queued", ...(absence && { absence }) }
  })
}

/** A sender who wants something done may not expect that its message's kind wakes nobody. */
function passiveNotes({ kind }: Draft, deliveries: Delivery[]): string[] {
  if (KINDS[kind].mode !== "passive" || deliveries.some(({ mode }) => mode !== "passive")) return []
  return ["Nobody will be woken: it waits until it is pulled. If you need an answer or action, send the kind request."]
}

function absenceNotes(deliveries: Delivery[]): string[] {
  const absent = deliveries.filter(({ absence }) => absence)
  const offline = absent.filter(({ absence }) => absence?.startsWith("offline"))
  if (offline.length <= 3) return absent.map(absenceNote)
  const others = absent.filter((delivery) => !offline.includes(delivery))
  return [`${listed(offline.map(({ to }) => to))} are offline.`, ...others.map(absenceNote)]
}

/** Warns a sender who has unread mail from a recipient, and so may be acting on old news. */
async function crossingNotes(
  { tx, roster, speaker }: SendContext,
  { recipients, original, via }: Draft,
): Promise<string[]> {
  // The page itself shows unread mail.
  if (via === "page") return []
  const others = [...recipients.keys()].filter((id) => id !== speaker.id)
  const senders = await sendersWithPendingMail(tx, speaker.id, others)
  const waiting = await listQueuedFrom(tx, speaker.id, senders, original?.message.seq)
  if (waiting.length === 0) return []
  // Pointing the sender to small talk or an acknowledgement would only cost it a read.
  const quiet = await loadMessages(
    tx,
    waiting.filter(({ wakes, size }) => !wakes && size < MAX_ACKNOWLEDGEMENT_SIZE).map(({ message }) => message),
  )
  const unread = waiting.filter(({ id }) => !quiet.some((message) => message.id === id && isNoNews(message)))
  if (unread.length === 0) return []
  const from = listed([...new Set(unread.map(({ sender }) => roster.get(sender).name))])
  const ids = listed(
    unread.map(({ id }) => id),
    "and",
    4,
  )
  return [`Your messages have crossed: you have unread mail from ${from} (${ids}).`]
}

function isNoNews(message: StoredMessage): boolean {
  const isInCharacter = message.via === "hub" && traitsOf(message.kind).smallTalk
  return isInCharacter || contentOf(message).acknowledgement === true
}
