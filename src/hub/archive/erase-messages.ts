import { messageErased } from "../../contract/events/archive.js"
import type { Content } from "../../contract/message.js"
import type { Quote } from "../../contract/quote.js"
import { randomSalt } from "../../core/digest.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { indexMessage } from "../mail/indexing.js"
import { messageDigest } from "../mail/message-digest.js"
import { contentOf, loadMessage, repliesTo, type StoredMessage } from "../mail/messages.js"
import { isUnanswered } from "../mail/requests.js"
import { withdrawMessage } from "../mail/withdraw.js"
import { forgetPosts } from "../routing/learning.js"
import { findRouting, saveRouting } from "../routing/routings.js"
import { query } from "../store/query.js"
import { removeFromIndex } from "../store/search-index.js"
import type { WriteCall } from "../team/context.js"
import { queueFilesForDeletion } from "./erase-files.js"
import { ERASED, redact } from "./redact.js"
import { filesOf } from "./snapshots.js"
import type { Target } from "./target.js"
import { inferQuotes } from "./unrecorded-quotes.js"

type Eraser = Pick<WriteCall, "tx" | "speaker">

const overwrite = query(({ updateTable }, p: { seq: number; content: string; salt: string }) =>
  updateTable("messages").set({ content: p.content, salt: p.salt }).where("seq", "=", p.seq),
)

/** Erases the target's own messages whole, and only its quotes in the others. Returns how many were changed. */
export async function eraseWordsIn(
  call: WriteCall,
  target: Target,
  messages: readonly StoredMessage[],
): Promise<number> {
  const whole: StoredMessage[] = []
  let redacted = 0
  for (const message of messages) {
    const content = contentOf(message)
    const quotes = content.quotes ?? inferQuotes(call.roster, target.log, message)
    const toErase = quotes.filter(({ of }) => target.covers(of))
    if (message.sender === target.member || toErase.some((quote) => "path" in quote && quote.path.length === 0)) {
      whole.push(message)
    } else if (toErase.length > 0) {
      await replaceContent(call, message, redact(content, quotes, toErase))
      redacted++
    }
  }
  return redacted + (await eraseMessages(call, whole))
}

/** Erases whole messages. Returns how many were changed, including replies that quoted them. */
export async function eraseMessages(call: WriteCall, messages: readonly StoredMessage[]): Promise<number> {
  const { tx, speaker } = call
  const posts = messages.filter(({ room }) => room !== null)
  if (posts.length > 0) await forgetPosts(call, posts)

  let replies = 0
  for (const { seq } of messages) {
    const message = await loadMessage(tx, seq)
    // An erased message that is unread or unanswered would only cost its recipients a turn.
    const isOpen = isUnanswered(message) || (await deliveriesOf(tx, seq)).some(({ isPending }) => isPending)
    if (isOpen) await withdrawMessage(call, message, speaker)
    await replaceContent(call, message, tombstone(contentOf(message)))
    if (message.routing !== null) await eraseRouting(call, seq)
    if (contentOf(message).options) replies += await eraseChoices(call, message)
  }
  await queueFilesForDeletion(tx, filesOf(messages))
  return messages.length + replies
}

/** The hub has copied one of the question's options into each reply that chose it by number. */
async function eraseChoices(call: WriteCall, question: StoredMessage): Promise<number> {
  let count = 0
  for (const reply of await repliesTo(call.tx, question)) {
    const content = contentOf(reply)
    if (content.choice === undefined || !content.quotes?.length) continue
    await replaceContent(call, reply, redact(content, content.quotes, content.quotes))
    count++
  }
  return count
}

export function eraseQuotes(by: Eraser, message: StoredMessage, toErase: readonly Quote[]): Promise<void> {
  const content = contentOf(message)
  return replaceContent(by, message, redact(content, content.quotes ?? [], toErase))
}

/** The old salt is discarded, so that the old digest in the log can't be used to test guesses at the erased words. */
async function replaceContent({ tx, speaker }: Eraser, message: StoredMessage, content: Content): Promise<void> {
  const row = { ...message, content: JSON.stringify(content), salt: content.erased ? "" : randomSalt() }
  await tx.run(overwrite, row)
  const data = { digest: messageDigest(row, []), ...(!content.erased && { partly: true as const }) }
  tx.emit(messageErased, { actor: speaker, message }, data)
  await removeFromIndex(tx, [row.seq])
  if (!content.erased && row.seq <= tx.team.indexed_seq) await indexMessage(tx, row)
}

/** An erased message's content: only the fields that the hub needs to go on treating the message as before. */
function tombstone({ ref, acknowledgement, parties }: Content): Content {
  const kept = ref?.type === "message" || ref?.type === "task" ? ref : null
  return { subject: null, text: ERASED, data: null, ref: kept, erased: true, acknowledgement, parties }
}

/** A routing's reasons, evidence and scopes quote the post. */
async function eraseRouting({ tx }: WriteCall, message: number): Promise<void> {
  const routing = await findRouting(tx, message)
  if (!routing) return
  await saveRouting(tx, {
    ...routing,
    reason: ERASED,
    standings: routing.standings.map((standing) => ({ ...standing, evidence: [], scope: [] })),
    claims: routing.claims.map((claim) => ({ ...claim, scope: null })),
    steps: [],
  })
}
