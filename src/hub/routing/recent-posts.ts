import { sql } from "kysely"
import { contentOf } from "../mail/messages.js"
import { NO_BOUND, query } from "../store/query.js"
import type { ReadTransaction } from "../store/transaction.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { textOf } from "./learning.js"
import { CONVERSATION_LENGTH } from "./router/conversation.js"
import type { Line } from "./router/types.js"

/** A post that is longer is a document, not a turn in a conversation, and is not worth loading. */
const LONGEST = 20_000

const selectPosts = query(({ db, team }, p: { room: number; before: number }) =>
  db
    .selectFrom("messages")
    .select([
      "seq",
      "sender",
      "sent_at",
      sql<string | null>`case when octet_length(content) < ${sql.lit(LONGEST)} then content end`.as("content"),
    ])
    .where("team", "=", team)
    .where("room", "=", p.room)
    .where("seq", "<", p.before)
    .where("sender", "!=", SYSTEM_MEMBER.id)
    .where("withdrawn", "=", 0)
    .orderBy("seq", "desc")
    .limit(CONVERSATION_LENGTH),
)

const selectAddressees = query(({ db, team, each }, p: { messages: number[] }) =>
  db
    .selectFrom("deliveries")
    .select(["message", "recipient"])
    .where("team", "=", team)
    .where("message", "in", each(p.messages))
    .where("copied", "=", 0),
)

/** Oldest first, and without the hub's own notices, which must never feed back into routing. */
export async function recentPosts(tx: ReadTransaction, room: number, before = NO_BOUND): Promise<Line[]> {
  const posts = (await tx.all(selectPosts, { room, before })).reverse()
  const addressees = await tx.all(selectAddressees, { messages: posts.map(({ seq }) => seq) })
  return posts.map(({ seq, sender, sent_at, content }) => ({
    from: sender,
    to: addressees.filter(({ message }) => message === seq).map(({ recipient }) => recipient),
    text: content === null ? "" : textOf(contentOf({ content })),
    age: tx.now - sent_at,
  }))
}
