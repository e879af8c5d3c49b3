import type { Entry } from "../../../contract/entry.js"
import { kindsWhere } from "../../../contract/kinds.js"
import { query } from "../../store/query.js"
import type { Call } from "../../team/context.js"
import { SYSTEM_MEMBER } from "../../team/teammate.js"
import { loadEntries } from "./entries.js"

const MAX_LINES = 5
const MAX_SCANNED = 500
const TOAST_KINDS = kindsWhere(({ toast }) => toast)

const select = query(({ selectFrom }, p: { recipient: number }) => {
  const latestMail = selectFrom("deliveries")
    .select("message")
    .where("recipient", "=", p.recipient)
    .orderBy("message", "desc")
    .limit(MAX_SCANNED)
  return selectFrom("messages")
    .select("seq")
    .where("seq", "in", latestMail)
    .where("kind", "in", TOAST_KINDS)
    .where("sender", "!=", SYSTEM_MEMBER.id)
    .where("withdrawn", "=", 0)
    .orderBy("seq", "desc")
    .limit(MAX_LINES)
})

/** The latest messages that the page shows as toasts, for a person who was away when they came. */
export async function latestLines(call: Call): Promise<Entry[]> {
  const seqs = (await call.tx.all(select, { recipient: call.speaker.id })).map(({ seq }) => seq)
  return loadEntries(call, seqs)
}
