import { basename } from "node:path"
import type { PendingItem, pageOperations } from "../../../contract/operations/page.js"
import type { Pending } from "../../../contract/operations/reports.js"
import { EarshotError } from "../../../core/errors.js"
import { oneLine } from "../../../core/text.js"
import { resumeChainByNotice, stoppedChainNotices } from "../../mail/chains.js"
import { requireMessage } from "../../mail/messages.js"
import { maySeeAgentsWords } from "../../team/access.js"
import type { Call, Handlers } from "../../team/context.js"
import { viewMembers } from "../../team/member-view.js"
import { messageIdOf, needsYou } from "../needs-you.js"
import { findEntry } from "./entries.js"
import { latestLines } from "./latest-lines.js"

export const overviewHandlers = {
  overview: {
    prepare: ({ pollClients }) => pollClients(),
    async run(call, { limit }) {
      const pending = await needsYou(call, { withQuotes: maySeeAgentsWords(call) })
      const stopped = await stoppedChainNotices(call)
      const shown: PendingItem[] = []
      for (const one of pending.slice(0, limit)) shown.push(await viewPendingItem(call, one, stopped))
      return {
        members: await viewMembers(call, call.roster.all, { withQuote: maySeeAgentsWords(call) }),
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
  const messageId = messageIdOf(pending)
  const message = messageId === null ? null : await findEntry(call, messageId)
  const about = message?.ref?.type === "message" ? await findEntry(call, message.ref.value) : null
  return { ...pending, ...(message && stopped.includes(message.seq) && { kind: "stopped_chain" }), message, about }
}
