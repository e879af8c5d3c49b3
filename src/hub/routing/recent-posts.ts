import { sql } from "kysely"
import { contentOf } from "../mail/messages.js"
import { NO_BOUND, query } from "../store/query.js"
import type { ReadTransaction } from "../store/transaction.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { postText } from "./learning.js"
import { CONVERSATION_LENGTH } from "./router/conversation.js"
import type { EarlierPost } from "./router/types.js"

/** A longer post is a document, not a turn in a conversation, so its text is not loaded. */
const MAX_POST_BYTES = 20_000

const selectPosts = query(({ selectFrom }, p: { room: number; before: number }) =>
  selectFrom("messages")
    .select(["seq", "sender", "sent_at"])
    .select(
      sql<string | null>`case when octet_length(content) < ${sql.lit(MAX_POST_BYTES)} then content end`.as("content"),
    )
    .where("room", "=", p.room)
    .where("seq", "<", p.before)
    .where("sender", "!=", SYSTEM_MEMBER.id)
    .where("withdrawn", "=", 0)
    .orderBy("seq", "desc")
    .limit(CONVERSATION_LENGTH),
)

const selectAddressees = query(({ selectFrom, each }, p: { messages: number[] }) =>
  selectFrom("deliveries")
    .select(["message", "recipient"])
    .where("message", "in", each(p.messages))
    .where("copied", "=", 0),
)

/** A room's conversation, oldest first. System notices are left out, so that they never feed back into routing. */
export async function recentPosts(tx: ReadTransaction, room: number, before = NO_BOUND): Promise<EarlierPost[]> {
  const posts = (await tx.all(selectPosts, { room, before })).reverse()
  const addressees = await tx.all(selectAddressees, { messages: posts.map(({ seq }) => seq) })
  return posts.map(({ seq, sender, sent_at, content }) => ({
    from: sender,
    to: addressees.filter(({ message }) => message === seq).map(({ recipient }) => recipient),
    text: content === null ? "" : postText(contentOf({ content })),
    age: tx.now - sent_at,
  }))
}
