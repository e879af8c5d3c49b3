import type { Entry } from "../../../contract/entry.js"
import { query } from "../../store/query.js"
import type { Call } from "../../team/context.js"
import { SYSTEM_MEMBER } from "../../team/teammate.js"
import { entriesAt } from "./entries.js"

const MOST_LINES = 5
const FURTHEST_LOOK = 500

const select = query(({ db, team }, p: { recipient: number }) => {
  const latestMail = db
    .selectFrom("deliveries")
    .select("message")
    .where("team", "=", team)
    .where("recipient", "=", p.recipient)
    .orderBy("message", "desc")
    .limit(FURTHEST_LOOK)
  return db
    .selectFrom("messages")
    .select("seq")
    .where("team", "=", team)
    .where("seq", "in", latestMail)
    .where("kind", "in", ["say", "status_update"])
    .where("sender", "!=", SYSTEM_MEMBER.id)
    .where("withdrawn", "=", 0)
    .orderBy("seq", "desc")
    .limit(MOST_LINES)
})

/** What would have been a toast, for a person who was away. */
export async function latestLines(call: Call): Promise<Entry[]> {
  const rows = await call.tx.all(select, { recipient: call.speaker.id })
  return entriesAt(
    call,
    rows.map(({ seq }) => seq),
  )
}
