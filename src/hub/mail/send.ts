import type { Envelope } from "../../contract/envelope.js"
import { messageRefused } from "../../contract/events/mail.js"
import { foldSpelling } from "../../contract/fields.js"
import { KINDS, type Kind, type Mode, type Priority, traitsOf } from "../../contract/kinds.js"
import type { Delivery, Receipt } from "../../contract/message.js"
import type { mailOperations } from "../../contract/operations/mail.js"
import { absenceNote } from "../../contract/wording/receipt.js"
import { isoTime } from "../../core/clock.js"
import { EarshotError } from "../../core/errors.js"
import { isRecord } from "../../core/json.js"
import { bareName, NAME_PATTERN, splitNames } from "../../core/names.js"
import { listed } from "../../core/text.js"
import type { Handler, SendContext } from "../team/context.js"
import { describeAbsence } from "../team/presence.js"
import { composeDraft } from "./compose.js"
import type { AfterWrite, Draft, Stage } from "./draft.js"
import { inferReplyTo, isAnswerWithoutReplyTo } from "./implied-request.js"
import { contentOf, givenDeadlineOf, loadMessages, type StoredMessage, viewMessage } from "./messages.js"
import { listQueuedFrom } from "./queue.js"
import { recordMessage } from "./record.js"
import { notifyReaders, requireWithdrawable, withdrawMessage } from "./withdraw.js"

const LARGEST_ACKNOWLEDGEMENT = 5000

export const sendHandler: Handler<typeof mailOperations.send> = {
  run: (call, envelope) =>
    isAnswerWithoutReplyTo(envelope)
      ? inferReplyTo(call, envelope).then((reply) => call.sendMessage(call, reply))
      : call.sendMessage(call, envelope),
  repeat: { forGood: true, restore: async (_, first) => ({ ...(first as Receipt), duplicate: true }) },
  onRefusal({ tx }, { error, input, actor, via }) {
    tx.emit(messageRefused, { actor }, { code: error.code, to: namesWrittenIn(input), via })
  },
}

/** The one path that every member's message takes. */
export async function send(
  call: SendContext,
  written: Envelope,
  stages: readonly Stage[],
  mode?: Mode,
): Promise<Receipt> {
  const replaced = written.replaces === undefined ? null : await requireReplaceable(call, written.replaces)
  const envelope = replaced ? inheritingFrom(call, replaced, written) : written
  const readers = replaced ? await withdrawMessage(call, replaced, call.speaker) : []

  const draft = await composeDraft(call, envelope, replaced, mode)
  const afterWrites: AfterWrite[] = []
  for (const stage of stages) {
    // Most have nothing to wait for, and each needless await costs more than such a stage.
    const returned = stage(draft, call)
    const result = returned && (await returned)
    if (result) afterWrites.push(result.afterWrite)
  }
  const recorded = await recordMessage(call, draft)
  const extras: Partial<Receipt> = {}
  for (const afterWrite of afterWrites) Object.assign(extras, await afterWrite(recorded))

  if (replaced) {
    const wakes = (member: number) => draft.recipients.get(member)?.mode === "wake"
    await notifyReaders(call, replaced, readers, { id: recorded.id, wakes })
    const told = readers.map(({ recipient }) => call.roster.get(recipient).name)
    draft.notes.push(
      `It replaces ${replaced.id}, which ${told.length > 0 ? `${listed(told)} had been given` : "nobody had read"}.`,
    )
  }
  const deliveries = deliveriesFor(call, draft)
  return {
    id: recorded.id,
    duplicate: false,
    event: recorded.seq,
    route: draft.route,
    deliveries,
    request: draft.needsAnswer ? { state: "open", deadline: isoTime(recorded.deadline) } : null,
    notes: [
      ...draft.notes,
      ...passiveNotes(draft, deliveries),
      ...absenceNotes(deliveries),
      ...(await crossingNotes(call, draft)),
    ],
    ...(draft.room && { room: draft.room.name }),
    ...extras,
  }
}

async function requireReplaceable(call: SendContext, id: string): Promise<StoredMessage> {
  const message = await requireWithdrawable(call, id)
  if (message.withdrawn)
    throw new EarshotError("conflict", `${id} was already withdrawn or replaced.`, "Send a new message.")
  return message
}

/** A replacement is addressed, and answers, as the message it replaces did, unless it says otherwise. */
function inheritingFrom({ tx, roster }: SendContext, replaced: StoredMessage, written: Envelope): Envelope {
  const { to, kind, priority, replyTo, requiresResponse } = viewMessage(roster, replaced)
  const address = { to, replyTo: replyTo ?? undefined }
  if ((written.kind ?? kind) !== kind || written.requiresResponse === false) return { ...address, ...written }
  const due = givenDeadlineOf(replaced, tx.now)
  const answer = requiresResponse && { requiresResponse, deadline: due === null ? undefined : { at: due } }
  return { ...address, kind: kind as Kind, priority: priority as Priority, ...answer, ...written }
}

function deliveriesFor(call: SendContext, { recipients }: Draft): Delivery[] {
  return [...recipients.values()].map(({ member, mode }) => {
    const absence = describeAbsence(call, member)
    return { to: member.name, mode, state: "queued", ...(absence && { absence }) }
  })
}

/** A report is passive unless it has a kind, which a sender who wants something done may not expect. */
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

/** The sender may be acting on old news. */
async function crossingNotes({ tx, roster, speaker }: SendContext, { recipients, original }: Draft): Promise<string[]> {
  const senders = [...recipients.keys()].filter((id) => id !== speaker.id)
  const waiting = await listQueuedFrom(tx, speaker.id, senders, original?.message.seq)
  // Pointing to what is no news would only cost a read.
  const quiet = await loadMessages(
    tx,
    waiting.filter(({ wakes, size }) => !wakes && size < LARGEST_ACKNOWLEDGEMENT).map(({ message }) => message),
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

/** For the audit log, from an input that may be anything. */
function namesWrittenIn(input: unknown): string[] {
  const fields = isRecord(input) ? Object.entries(input) : []
  const [, to] = fields.find(([name]) => ["to", "target", "toagent"].includes(foldSpelling(name))) ?? []
  const written = [to]
    .flat()
    .filter((name) => typeof name === "string")
    .slice(0, 10)
  const names = splitNames(written).map(bareName)
  // With its arguments swapped, a command has the text here, and the log must hold no content.
  return names.every((name) => NAME_PATTERN.test(name)) ? names.slice(0, 10) : []
}
