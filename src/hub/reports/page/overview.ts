import { basename } from "node:path"
import type { PendingItem, pageOperations } from "../../../contract/operations/page.js"
import type { Pending } from "../../../contract/operations/reports.js"
import { EarshotError } from "../../../core/errors.js"
import { oneLine } from "../../../core/text.js"
import { resumeChainByNotice, stoppedChainNotices } from "../../mail/chains.js"
import { requireMessage } from "../../mail/messages.js"
import { viewConflicts } from "../../overlaps/conflicts.js"
import { query } from "../../store/query.js"
import { maySeeAgentsWords } from "../../team/access.js"
import type { Call, Handlers } from "../../team/context.js"
import { messageIdOf, needsYou } from "../needs-you.js"
import { findEntry } from "./entries.js"
import { latestLines } from "./latest-lines.js"
import { countTasks, viewBriefs } from "./member-briefs.js"
import { mostInNeedOfALook, viewCards } from "./member-cards.js"
import { viewStallItem } from "./stalled-agents.js"

const countUnread = query(({ selectFrom }, p: { recipient: number }) =>
  selectFrom("deliveries", "pending_by_sender")
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where("recipient", "=", p.recipient)
    .where("sender", "!=", p.recipient)
    .where((eb) => eb("pending", "=", eb.lit(1)))
    .where("passive", "=", 0),
)

export const overviewHandlers = {
  overview: {
    prepare: ({ pollClients }) => pollClients(),
    async run(call, { limit }) {
      const pending = await needsYou(call, { withQuotes: maySeeAgentsWords(call) })
      const stopped = await stoppedChainNotices(call)
      const shown: PendingItem[] = []
      for (const one of pending.slice(0, limit)) shown.push(await viewPendingItem(call, one, stopped))
      const members = await viewBriefs(call)
      const featured = mostInNeedOfALook(members).map(({ name }) => call.roster.require(name))
      return {
        members,
        cards: await viewCards(call, featured),
        tasks: await countTasks(call),
        conflicts: await viewConflicts(call),
        unread: (await call.tx.first(countUnread, { recipient: call.speaker.id }))?.count ?? 0,
        team: oneLine(call.settings.name ?? basename(call.root ?? "")),
        me: call.speaker.name,
        pending: shown,
        pendingCount: pending.length,
        lines: await latestLines(call),
      }
    },
  },

  resumeChain: {
    async run(call, { id }) {
      if (await resumeChainByNotice(call, (await requireMessage(call, id)).seq)) return {}
      throw new EarshotError("conflict", "that chain is no longer stopped.")
    },
  },
} satisfies Partial<Handlers<typeof pageOperations>>

async function viewPendingItem(call: Call, pending: Pending, stopped: readonly number[]): Promise<PendingItem> {
  if (pending.kind === "stall")
    return { ...pending, ...(await viewStallItem(call, pending)), message: null, about: null }
  const messageId = messageIdOf(pending)
  const message = messageId === null ? null : await findEntry(call, messageId)
  const about = message?.ref?.type === "message" ? await findEntry(call, message.ref.value) : null
  return { ...pending, ...(message && stopped.includes(message.seq) && { kind: "stopped_chain" }), message, about }
}
