import { downChanged } from "../../contract/events/launches.js"
import { memberRetired, teamPaused, teamResumed } from "../../contract/events/team.js"
import type { mailOperations } from "../../contract/operations/mail.js"
import { KEY_EXPIRY_TIMER, removeExpiredKeys } from "../store/call-keys.js"
import { type Handlers, type Reaction, reaction, type TimerHandlers, type WriteContext } from "../team/context.js"
import { pauseReactions } from "../team/pause.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { answerHandler } from "./await-answer.js"
import { resumeChains } from "./chains.js"
import { openRequests, pendingResponders, rescheduleDeadline } from "./deadlines.js"
import { deliveriesOf, showMessage } from "./deliveries.js"
import { historyHandlers } from "./history.js"
import { inboxHandlers } from "./inbox.js"
import { endExpiredLeases, LEASE_TIMER } from "./leases.js"
import { DEADLINE_TIMER, loadMessage, requireMessage } from "./messages.js"
import { overdueReactions, overdueTimers } from "./overdue.js"
import { timeOutRequest } from "./requests.js"
import { retiredInboxReactions } from "./retired-inbox.js"
import { sendHandler } from "./send.js"
import { takeHandler } from "./take.js"
import { notifyReaders, requireWithdrawable, withdrawMessage } from "./withdraw.js"

export const mailHandlers: Handlers<typeof mailOperations> = {
  send: sendHandler,
  take: takeHandler,
  answer: answerHandler,
  ...inboxHandlers,
  ...historyHandlers,
  show: { run: async (call, { id }) => showMessage(call, await requireMessage(call, id)) },
  withdraw: {
    async run(call, { id }) {
      const message = await requireWithdrawable(call, id)
      const readers = await withdrawMessage(call, message, call.speaker)
      if (message.sender !== SYSTEM_MEMBER.id) await notifyReaders(call, message, readers)
      return showMessage(call, await loadMessage(call.tx, message.seq))
    },
    // Withdrawing twice does no more than once, and the result holds content, which is kept in one place only.
    repeat: {
      keep: () => null,
      restore: async (call, _, { id }) => showMessage(call, await requireMessage(call, id)),
    },
  },
}

export const mailTimers: TimerHandlers = {
  [DEADLINE_TIMER]: timeOutRequest,
  [LEASE_TIMER]: endExpiredLeases,
  [KEY_EXPIRY_TIMER.kind]: removeExpiredKeys,
  ...overdueTimers,
}

export const mailReactions: Reaction[] = [
  reaction(teamPaused, reviewDeadlines),
  reaction(teamResumed, reviewDeadlines),
  reaction(downChanged, reviewDeadlines),
  reaction(teamResumed, (change, { member }) => {
    const { roster } = change
    const meant = member === null ? null : (roster.findGroup(member)?.members ?? [roster.require(member)])
    return resumeChains(change, meant?.map(({ id }) => id) ?? null)
  }),
  reaction(memberRetired, endRequestsOfRetired),
  ...retiredInboxReactions,
  ...overdueReactions,
  ...pauseReactions,
]

async function reviewDeadlines(change: WriteContext): Promise<void> {
  for (const request of await openRequests(change.tx)) await rescheduleDeadline(change, request)
}

/** A request that nobody is left to answer, or to hear the answer to, doesn't wait for its deadline. */
async function endRequestsOfRetired(change: WriteContext): Promise<void> {
  const { tx, roster } = change
  for (const request of await openRequests(tx)) {
    const asker = roster.get(request.asker)
    if (asker.retired) {
      const message = await loadMessage(tx, request.message)
      await notifyReaders(change, message, await withdrawMessage(change, message, asker))
    } else if (pendingResponders(change, await deliveriesOf(tx, request.message)).length === 0) {
      await timeOutRequest(change, request.message)
    } else await rescheduleDeadline(change, request)
  }
}
