import { downChanged } from "../../contract/events/launches.js"
import { memberRetired, settingsApplied, teamPaused, teamResumed } from "../../contract/events/team.js"
import { cancelTimer } from "../store/timers.js"
import { type Reaction, reaction, type TimerHandlers, type WriteContext } from "../team/context.js"
import { rescheduleDeadline, suspendedRequests } from "./deadlines.js"
import { deliveriesOf } from "./deliveries.js"
import { loadMessage } from "./messages.js"
import {
  parseRecipientSubject,
  RECIPIENT_TIMER,
  recipientTimersOf,
  requestsWithRecipientTimers,
} from "./recipient-timers.js"
import { reportTimeout } from "./requests.js"
import { clearEscalation } from "./withdraw.js"

// A request can time out while some recipients still have time, because they were paused. Each of those is reported
// when its own timer is due.

export const overdueTimers: TimerHandlers = { [RECIPIENT_TIMER]: reportOverdue }

export const overdueReactions: Reaction[] = [
  reaction(teamPaused, rescheduleTimedOut),
  reaction(teamResumed, rescheduleTimedOut),
  reaction(downChanged, rescheduleTimedOut),
  reaction(memberRetired, rescheduleTimedOut),
  // Format 10 suspended the whole deadline when one recipient was paused.
  reaction(settingsApplied, async (context) => {
    for (const request of await suspendedRequests(context.tx)) await rescheduleDeadline(context, request)
  }),
]

async function reportOverdue(context: WriteContext, subject: number): Promise<void> {
  const { tx, roster } = context
  const { request: seq, member } = parseRecipientSubject(subject)
  const request = await loadMessage(tx, seq)
  if (request.request_state !== "timed_out") return
  // Recipients that are due at the same time are reported in one notice.
  const due = [...(await recipientTimersOf(tx, seq))].filter(([, timer]) => timer.due !== null && timer.due <= tx.now)
  for (const [, timer] of due) await cancelTimer(tx, timer)
  const overdue = new Set([member, ...due.map(([id]) => id)])
  const silent = (await deliveriesOf(tx, seq)).filter(
    ({ recipient, copied, state }) =>
      overdue.has(recipient) && !copied && state !== "answered" && !roster.get(recipient).retired,
  )
  if (silent.length === 0) return
  // The earlier escalation is cleared, or `escalate` would send no new one.
  await clearEscalation(context, request)
  await reportTimeout(context, request, silent)
}

async function rescheduleTimedOut(context: WriteContext): Promise<void> {
  for (const seq of await requestsWithRecipientTimers(context.tx)) {
    const { request_state, sender } = await loadMessage(context.tx, seq)
    if (request_state === "timed_out") await rescheduleDeadline(context, { message: seq, asker: sender })
  }
}
