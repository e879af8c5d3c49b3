import { sha256 } from "../../core/digest.js"
import type { MessageRow } from "../store/tables/mail.js"

/** Covers everything about a message that never changes. The salt goes when the content is erased. This format is fixed. */
export function messageDigest(row: MessageRow, recipients: readonly number[]): string {
  const { seq, id, sender, audience, kind, priority, via, sent_at, thread, reply_to, replaces, ref_seq, tags, retain } =
    row
  const envelope = [
    seq,
    id,
    sender,
    audience,
    kind,
    priority,
    via,
    sent_at,
    thread,
    reply_to,
    replaces,
    ref_seq,
    tags,
    retain,
  ]
  return sha256(row.salt + JSON.stringify([envelope, recipients.toSorted((a, b) => a - b)]) + row.content)
}
