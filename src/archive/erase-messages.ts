import { deliveriesOf } from "../mail/deliveries.js"
import type { Content } from "../mail/message.schema.js"
import { messageDigest } from "../mail/message-digest.js"
import { contentOf, loadMessage, type StoredMessage } from "../mail/messages.js"
import { isUnanswered } from "../mail/requests.js"
import { withdrawMessage } from "../mail/withdraw.js"
import { forgetInDigest, textOf } from "../routing/learning.js"
import { routingOf, saveRouting } from "../routing/routings.js"
import { query } from "../store/query.js"
import { removeFromIndex } from "../store/search-index.js"
import type { Command } from "../team/context.js"
import { messageErased } from "./events.schema.js"
import { dropUnusedSnapshots, type Orphan } from "./snapshots.js"

export const ERASED = "(erased)"

// With the salt gone, the digest in the log can't be used to guess at the content.
const overwrite = query(({ db, team }, p: { seq: number; content: string }) =>
  db.updateTable("messages").set({ content: p.content, salt: "" }).where("team", "=", team).where("seq", "=", p.seq),
)

/** Returns the files that no message refers to any more. */
export async function eraseMessages(call: Command, messages: readonly StoredMessage[]): Promise<Orphan[]> {
  const { tx, speaker } = call
  const posts = messages.filter(({ room }) => room !== null)
  // First, since the digest is rebuilt from the posts themselves.
  if (posts.length > 0)
    await forgetInDigest(
      call,
      posts.map((post) => textOf(contentOf(post))),
    )

  for (const { seq } of messages) {
    const message = await loadMessage(tx, seq)
    // What is left of it would only cost its readers a turn.
    const isOnItsWay = isUnanswered(message) || (await deliveriesOf(tx, seq)).some(({ isInQueue }) => isInQueue)
    if (isOnItsWay) await withdrawMessage(call, message, speaker)
    const content = JSON.stringify(remainsOf(contentOf(message)))
    await tx.run(overwrite, { seq, content })
    tx.emit(
      messageErased,
      { actor: speaker, message },
      { digest: messageDigest({ ...message, content, salt: "" }, []) },
    )
    if (message.routing !== null) await eraseRouting(call, seq)
  }
  await removeFromIndex(
    tx,
    messages.map(({ seq }) => seq),
  )
  return dropUnusedSnapshots(tx, messages)
}

/** Only what the hub needs in order to treat it as before. */
function remainsOf({ ref, acknowledgement, parties }: Content): Content {
  const kept = ref?.type === "message" || ref?.type === "task" ? ref : null
  return { subject: null, text: ERASED, data: null, ref: kept, erased: true, acknowledgement, parties }
}

/** The reasons for a choice quote the post. */
async function eraseRouting({ tx }: Command, message: number): Promise<void> {
  const routing = await routingOf(tx, message)
  if (!routing) return
  await saveRouting(tx, {
    ...routing,
    reason: ERASED,
    standings: routing.standings.map((standing) => ({ ...standing, evidence: [], scope: [] })),
    claims: routing.claims.map((claim) => ({ ...claim, scope: null })),
    steps: [],
  })
}
