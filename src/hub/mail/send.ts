import type { Envelope } from "../../contract/envelope.js"
import { messageRefused } from "../../contract/events/mail.js"
import { foldSpelling } from "../../contract/fields.js"
import type { Kind, Mode, Priority } from "../../contract/kinds.js"
import type { Receipt } from "../../contract/message.js"
import type { mailOperations } from "../../contract/operations/mail.js"
import { EarshotError } from "../../core/errors.js"
import { isRecord } from "../../core/json.js"
import { bareName, NAME_PATTERN, splitNames } from "../../core/names.js"
import { listed } from "../../core/text.js"
import { type KeyHashes, saveReceipt } from "../store/call-keys.js"
import type { Handler, SendContext } from "../team/context.js"
import { composeDraft } from "./compose.js"
import type { AfterWrite, Draft, Stage } from "./draft.js"
import { inferReplyTo, isAnswerWithoutReplyTo } from "./implied-request.js"
import { givenDeadlineOf, type StoredMessage, viewMessage } from "./messages.js"
import { receiptFor } from "./receipt.js"
import { planMessage, writeMessage } from "./record.js"
import { notifyReaders, requireWithdrawable, withdrawMessage } from "./withdraw.js"

export const sendHandler: Handler<typeof mailOperations.send> = {
  async run(call, written) {
    const envelope = isAnswerWithoutReplyTo(written) ? await inferReplyTo(call, written) : written
    return call.sendMessage(call, envelope, undefined, call.key)
  },
  refusesBeforeWriting: true,
  repeat: { storesKey: true, restore: async (_, first) => ({ ...(first as Receipt), duplicate: true }) },
  onRefusal({ tx }, { error, input, actor, via }) {
    tx.emit(messageRefused, { actor }, { code: error.code, to: namesWrittenIn(input), via })
  },
}

/**
 * The one path that every member's message takes. The stages plan it, and may refuse it. Then it is written, with the
 * call's `key` and receipt on its row.
 */
export async function send(
  call: SendContext,
  written: Envelope,
  stages: readonly Stage[],
  mode?: Mode,
  key?: KeyHashes,
): Promise<Receipt> {
  if (written.replaces === undefined) return sendDraft(call, await composeDraft(call, written, null, mode), stages, key)

  // The stages must see the old message as withdrawn. They may still refuse the new one, hence the savepoint.
  const replaced = await requireReplaceable(call, written.replaces)
  const envelope = inheritingFrom(call, replaced, written)
  return call.tx.savepoint(async () => {
    const readers = await withdrawMessage(call, replaced, call.speaker)
    const draft = await composeDraft(call, envelope, replaced, mode)
    const tellReaders: AfterWrite = async ({ id }) => {
      const wakes = (member: number) => draft.recipients.get(member)?.mode === "wake"
      await notifyReaders(call, replaced, readers, { id, wakes })
      const told = readers.map(({ recipient }) => call.roster.get(recipient).name)
      const who = told.length > 0 ? `${listed(told)} had been given` : "nobody had read"
      draft.notes.push(`It replaces ${replaced.id}, which ${who}.`)
    }
    return sendDraft(call, draft, [...stages, () => ({ afterWrite: tellReaders })], key)
  })
}

async function sendDraft(call: SendContext, draft: Draft, stages: readonly Stage[], key?: KeyHashes): Promise<Receipt> {
  const afterWrites: AfterWrite[] = []
  for (const stage of stages) {
    // Most stages are synchronous, and an await costs more than such a stage does.
    const returned = stage(draft, call)
    const result = returned && (await returned)
    if (result) afterWrites.push(result.afterWrite)
  }
  const row = await planMessage(call.tx, draft)

  // Usually nothing follows the write, so the receipt is known already and is inserted with the row.
  if (afterWrites.length === 0 && !draft.needsAnswer) {
    const receipt = await receiptFor(call, draft, { seq: row.seq, id: row.id, deadline: null })
    await writeMessage(call, draft, Object.assign(row, key, key && { receipt: JSON.stringify(receipt) }))
    return receipt
  }
  const recorded = await writeMessage(call, draft, Object.assign(row, key))
  const extras: Partial<Receipt> = {}
  for (const afterWrite of afterWrites) Object.assign(extras, await afterWrite(recorded))
  const receipt = Object.assign(await receiptFor(call, draft, recorded), extras)
  if (key) await saveReceipt(call.tx, row.seq, receipt)
  return receipt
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

/** The recipients of a refused send, for the audit log. The input is unchecked, and may be anything. */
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
