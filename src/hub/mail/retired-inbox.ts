import type { NotNull } from "kysely"
import { memberRetired, memberReturned, settingsApplied } from "../../contract/events/team.js"
import { listed } from "../../core/text.js"
import { NO_BOUND, query } from "../store/query.js"
import { type Reaction, reaction, type WriteContext } from "../team/context.js"
import { openRequests } from "./deadlines.js"
import { endDelivery } from "./deliveries.js"
import { loadMessage } from "./messages.js"
import { sendNotice } from "./notices.js"
import { IS_PENDING } from "./queue.js"
import { unassignRecipient } from "./readdress.js"

// Unread mail ends when its recipient retires, so that whoever takes the name next doesn't act on it.

const selectUnread = query(({ selectFrom, team }, p: { member: number; before: number }) =>
  selectFrom("deliveries", "pending_in_order")
    // With an inner join, SQLite would begin at the messages, and walk the queue once for each.
    .leftJoin("messages", (on) => on.on("messages.team", "=", team).onRef("messages.seq", "=", "deliveries.message"))
    .leftJoin("requests", (on) =>
      on.on("requests.team", "=", team).onRef("requests.message", "=", "deliveries.message"),
    )
    .select(["seq", "id", "deliveries.sender", "via", "room", "wakes", "copied", "outcome", "state"])
    .where("recipient", "=", p.member)
    .where(IS_PENDING)
    .where("deliveries.message", "<", p.before)
    .orderBy("deliveries.message")
    .$narrowType<{ seq: NotNull; id: NotNull }>(),
)

const selectRetiredWithMail = query(({ selectFrom, team }) =>
  selectFrom("members")
    .select("id")
    .where("retired", "=", 1)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("deliveries")
          .select("message")
          .where("deliveries.team", "=", team)
          .whereRef("recipient", "=", "members.id")
          .where(IS_PENDING),
      ),
    ),
)

/** These go after the reaction that times out a retired member's requests. */
export const retiredInboxReactions: Reaction[] = [
  reaction(memberRetired, (change, { memberId }, _, actor) => emptyInbox(change, memberId, NO_BOUND, actor)),

  // Format 10 kept the mail of retired members.
  reaction(settingsApplied, async (change) => {
    for (const { id } of await change.tx.all(selectRetiredWithMail)) await emptyInbox(change, id, NO_BOUND, null)
  }),

  reaction(memberReturned, async (change, { memberId, seq }) => {
    await emptyInbox(change, memberId, seq + 1, null)
    // A request that is still open for others is not the new holder's to answer.
    for (const { message } of await openRequests(change.tx))
      if (message <= seq) await unassignRecipient(change, await loadMessage(change.tx, message), memberId)
  }),
]

async function emptyInbox(change: WriteContext, member: number, before: number, actor: number | null): Promise<void> {
  const { tx, roster } = change
  const unread = await tx.all(selectUnread, { member, before })
  for (const { seq } of unread) await endDelivery(tx, { message: seq, recipient: member }, "withdrawn")

  // Posts and copies were not meant for this member in particular, and the asker of a request that timed out has been told.
  const missed = unread.filter(
    ({ via, room, copied, outcome, state }) =>
      via !== "hub" && room === null && !copied && outcome === null && state !== "timed_out",
  )
  for (const sender of new Set(missed.map((row) => roster.get(row.sender)))) {
    if (sender.retired || sender.id === member) continue
    const own = missed.filter((row) => row.sender === sender.id)
    const [noun, pronoun] = own.length === 1 ? ["message", "it"] : ["messages", "them"]
    const ids = listed(own.map(({ id }) => id))
    await sendNotice(change, {
      to: [sender],
      kind: "heads_up",
      mode: sender.id !== actor && own.some(({ wakes }) => wakes) ? "wake" : "quiet",
      text: `${roster.get(member).name} retired without reading your ${noun} ${ids}. Whoever takes that name next won't get ${pronoun}.`,
    })
  }
}
