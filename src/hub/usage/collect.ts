import { MINUTE } from "../../core/duration.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { asColumn } from "../store/tables/flag.js"
import type { Context } from "../team/context.js"
import { THIS_MACHINE } from "../team/sessions.js"
import type { TeamServices } from "../team/team-services.js"
import {
  type Conversation,
  findConversation,
  isSameConversation,
  saveConversation,
  sessionsIn,
  unfinishedConversations,
} from "./conversations.js"
import { countOnce } from "./count-once.js"
import { addSpending, hasUnreadSpans, markRead, markUnread } from "./spending.js"

// Clients' files are read between transactions. What was found is stored together with the new position, and only if
// the stored position is still the one that the reading began from. So two readers, or two hubs, never add the same.

/** A client may write its last records after its last hook. */
const READ_AFTER_CLOSING = MINUTE

type Team = Pick<TeamServices, "read" | "change">

/** Counts what this machine's clients have recorded since the last time. */
export async function collectUsage(team: Team): Promise<void> {
  const conversations = await team.read(async ({ tx, root }) => (root === null ? [] : unfinishedConversations(tx)))
  const here = conversations.filter(({ machine = THIS_MACHINE }) => machine === THIS_MACHINE)
  for (const conversation of here) while (!(await collect(team, conversation)));
}

/** False if the conversation changed meanwhile, and must be read again. */
async function collect(team: Team, key: Conversation): Promise<boolean> {
  const start = await team.read((context) => stateOf(context, key))
  if (!start) return true
  const { conversation: before, now, isUnread } = start
  const { client, transcript, native_id, counted_until, cursor, closed_at } = before
  const read = await ADAPTERS[client].loadUsageReader?.()
  const found = await read?.({ transcript, conversation: native_id, after: counted_until, cursor }).catch(() => null)

  // If the clock has been set back, what a conversation had before its first turn here may lie in the future.
  const until = closed_at ?? (before.lastRead ? Number.POSITIVE_INFINITY : now + MINUTE)
  const requests = found?.requests.filter(({ at }) => at <= until) ?? []
  const { added, ...memory } = countOnce(requests, before, now)
  const isFinished = closed_at !== null && now >= closed_at + READ_AFTER_CLOSING
  const after: Conversation = {
    ...before,
    ...(found ? { ...memory, cursor: found.cursor, lastRead: start.lastRead } : { lastRead: undefined }),
    ...(requests.length > 0 && { hasRequests: true }),
    ...(isFinished && { recent: {} }),
    finished: asColumn(isFinished),
  }
  const isRead = found && after.hasRequests
  if (isSameConversation(before, after) && !(isRead && isUnread)) return true

  return team.change(async ({ tx }) => {
    const current = await findConversation(tx, before)
    if (!current || !isSameConversation(current, before)) return false
    await saveConversation(tx, after)
    if (isRead) await markRead(tx, before.id, now)
    // The rest of the turn that was being read is missing.
    else if (before.lastRead === "mid-turn") await markUnread(tx, before.id)
    await addSpending(tx, before.id, added)
    return true
  })
}

async function stateOf(context: Context, key: Conversation) {
  const { tx } = context
  const conversation = await findConversation(tx, key)
  if (!conversation || conversation.finished) return null
  const isMidTurn = sessionsIn(context, conversation).some(({ state }) => state !== "idle")
  const lastRead: Conversation["lastRead"] =
    conversation.closed_at !== null ? "closed" : isMidTurn ? "mid-turn" : "idle"
  return { conversation, lastRead, now: tx.now, isUnread: await hasUnreadSpans(tx, conversation.id, tx.now) }
}
