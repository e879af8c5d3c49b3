import type { Entry } from "../../../contract/entry.js"
import { formatBody } from "../../../contract/wording/frame.js"
import { oneLine, truncate } from "../../../core/text.js"
import { showMessage } from "../../mail/deliveries.js"
import { findMessage, loadMessages, type StoredMessage, viewMessage } from "../../mail/messages.js"
import type { Call } from "../../team/context.js"

// A list is fetched again whenever anything happens, and Markdown is slow to parse.
const LONGEST_IN_A_LIST = 6000

export async function entryOf(call: Call, row: StoredMessage): Promise<Entry> {
  const message = await showMessage(call, row)
  const original = row.reply_to === null ? undefined : await findMessage(call.tx, row.reply_to)
  const hasLongData = JSON.stringify(message.data).length > LONGEST_IN_A_LIST
  return {
    ...message,
    seq: row.seq,
    subject: message.subject && oneLine(message.subject, 300),
    text: truncate(message.text, LONGEST_IN_A_LIST),
    display: message.display && truncate(message.display, LONGEST_IN_A_LIST),
    data: hasLongData ? null : message.data,
    isCut: hasLongData || Math.max(message.text.length, message.display?.length ?? 0) > LONGEST_IN_A_LIST,
    inReplyTo: original ? summaryOf(call, original) : null,
  }
}

export async function entriesAt(call: Call, seqs: readonly number[]): Promise<Entry[]> {
  const entries: Entry[] = []
  for (const row of await loadMessages(call.tx, seqs)) entries.push(await entryOf(call, row))
  return entries
}

export async function entryCalled(call: Call, id: string): Promise<Entry | null> {
  const row = await findMessage(call.tx, id)
  return row ? entryOf(call, row) : null
}

function summaryOf({ roster }: Call, row: StoredMessage): Entry["inReplyTo"] {
  const message = viewMessage(roster, row)
  return { from: message.from, summary: oneLine(message.subject ?? (message.text || formatBody(message)), 140) }
}
