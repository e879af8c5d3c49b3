import type { pageOperations } from "../../../contract/operations/page.js"
import { thisRelease } from "../../../core/package.js"
import { query } from "../../store/query.js"
import type { Handler } from "../../team/context.js"
import { entriesAt } from "./entries.js"

// After a night's sleep the older ones are in their conversations, and would only bury the screen.
const MOST_ARRIVALS = 20

const selectArrivals = query(({ db, team }, p: { recipient: number; after: number }) =>
  db
    .selectFrom("deliveries")
    .select("message")
    .where("team", "=", team)
    .where("recipient", "=", p.recipient)
    .where("message", ">", p.after)
    .where("mode", "!=", "passive")
    .orderBy("message", "desc")
    .limit(MOST_ARRIVALS),
)

/** Says only that something has happened, so catching up costs the same after a second as after a week. */
export const newsHandler: Handler<typeof pageOperations.news> = {
  async run(call, { after }) {
    const { tx, speaker, wait } = call
    const cursor = tx.team.head_seq
    if (after === cursor && !wait.isOver) return wait.park(speaker.id, { for: "event", isListening: true })
    call.waits.noteListenerServed(speaker.id)
    const rows = await tx.all(selectArrivals, { recipient: speaker.id, after: after ?? cursor })
    const arrivals = await entriesAt(call, rows.map(({ message }) => message).reverse())
    const { version, builtAt } = thisRelease()
    return { cursor, arrivals, release: `${version} ${builtAt}` }
  },
  skipsPresence: true,
}
