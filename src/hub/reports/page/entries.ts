import type { Entry } from "../../../contract/entry.js"
import { oneLine, truncate } from "../../../core/text.js"
import { showMessage } from "../../mail/deliveries.js"
import { findMessage, loadMessages, type StoredMessage, viewMessage } from "../../mail/messages.js"
import type { Call } from "../../team/context.js"
import { summarizeMessage } from "../needs-you.js"

// Long texts are truncated, since the page fetches its lists again on every event, and Markdown is slow to parse.
const MAX_LENGTH = 6000

/** A message as the page lists it. */
async function viewEntry(call: Call, row: StoredMessage): Promise<Entry> {
  const message = await showMessage(call, row)
  const repliedTo = row.reply_to === null ? undefined : await findMessage(call.tx, row.reply_to)
  const original = repliedTo && viewMessage(call.roster, repliedTo)
  const hasLongData = JSON.stringify(message.data).length > MAX_LENGTH
  return {
    ...message,
    seq: row.seq,
    subject: message.subject && oneLine(message.subject, 300),
    text: truncate(message.text, MAX_LENGTH),
    display: message.display && truncate(message.display, MAX_LENGTH),
    data: hasLongData ? null : message.data,
    isCut: hasLongData || Math.max(message.text.length, message.display?.length ?? 0) > MAX_LENGTH,
    inReplyTo: original ? { from: original.from, summary: summarizeMessage(original, 140) } : null,
  }
}

export async function loadEntries(call: Call, seqs: readonly number[]): Promise<Entry[]> {
  const entries: Entry[] = []
  for (const row of await loadMessages(call.tx, seqs)) entries.push(await viewEntry(call, row))
  return entries
}

export async function findEntry(call: Call, id: string): Promise<Entry | null> {
  const row = await findMessage(call.tx, id)
  return row ? viewEntry(call, row) : null
}
