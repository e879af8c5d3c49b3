import type { pageOperations } from "../../../contract/operations/page.js"
import { thisRelease } from "../../../core/package.js"
import { query } from "../../store/query.js"
import type { Handler } from "../../team/context.js"
import { loadEntries } from "./entries.js"

// After a long absence, more arrivals than this would flood the screen. The older ones are in their conversations.
const MAX_ARRIVALS = 20

const selectArrivals = query(({ selectFrom }, p: { recipient: number; after: number }) =>
  selectFrom("deliveries")
    .select("message")
    .where("recipient", "=", p.recipient)
    .where("message", ">", p.after)
    .where("mode", "!=", "passive")
    .orderBy("message", "desc")
    .limit(MAX_ARRIVALS),
)

/** The page's long poll. It returns a cursor and not the events, so catching up after a week is as cheap as ever. */
export const newsHandler: Handler<typeof pageOperations.news> = {
  async run(call, { after }) {
    const { tx, speaker, wait } = call
    const cursor = tx.team.head_seq
    if (after === cursor && !wait.isOver) return wait.park(speaker.id, { for: "event", isListening: true })
    call.waits.noteListenerServed(speaker.id)
    const rows = await tx.all(selectArrivals, { recipient: speaker.id, after: after ?? cursor })
    const arrivals = await loadEntries(call, rows.map(({ message }) => message).reverse())
    const { version, builtAt } = thisRelease()
    return { cursor, arrivals, release: `${version} ${builtAt}` }
  },
  skipsPresence: true,
}
