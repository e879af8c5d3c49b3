import { TaskState } from "@a2a-js/sdk"
import {
  messageDelivered,
  messageRead,
  messageReturned,
  messageSetAside,
  messageWithdrawn,
  requestReopened,
  requestTimedOut,
} from "../../../contract/events/mail.js"
import type { Message } from "../../../contract/message.js"
import type { AuditEvent } from "../../../contract/operations/reports.js"
import type { Caller } from "../../../contract/operations.js"
import { MAX_PAGE_SIZE } from "../../../core/limits.js"
import { isUnderWay, type Progress } from "./progress.js"

/**
 * When a task's status last changed, which is what a client polls by. Mail has only the time at which it was sent, so
 * a hand-over, a missed deadline and a withdrawal are looked up in the audit log.
 */
export async function statusTimeOf(
  caller: Caller,
  { state, request, statusMessage, messages }: Progress,
  mail: readonly Message[],
  responders: readonly string[],
): Promise<string> {
  const eventsOf = async ({ id }: Message) => (await caller.call("audit", { message: id, limit: MAX_PAGE_SIZE })).events
  const changes: (AuditEvent | undefined)[] = []
  if (isUnderWay(state) || state === TaskState.TASK_STATE_FAILED) {
    const events = await eventsOf(request)
    const cause = isUnderWay(state) ? requestReopened : requestTimedOut
    changes.push(events.findLast(({ type }) => type === cause.name))
    if (isUnderWay(state) && !statusMessage) changes.push(lastHandOver(events, responders))
  }
  // Withdrawing the request cancels the task, and withdrawing a reply takes it back to an earlier status.
  const ids = new Set(messages.map(({ id }) => id))
  for (const message of mail.filter(
    ({ withdrawn, id, replyTo }) => withdrawn && (ids.has(id) || ids.has(replyTo ?? "")),
  ))
    changes.push((await eventsOf(message)).findLast(({ type }) => type === messageWithdrawn.name))
  return changes.reduce((last, one) => (one && one.at > last ? one.at : last), (statusMessage ?? request).sentAt)
}

/** The event with which the request last went from the queue to a responder, or back. */
function lastHandOver(events: readonly AuditEvent[], responders: readonly string[]): AuditEvent | undefined {
  let last: AuditEvent | undefined
  let isHeld = false
  for (const event of events.filter(({ data }) => responders.some((name) => name === data.to))) {
    const opposites = isHeld ? [messageReturned, messageSetAside] : [messageDelivered, messageRead]
    if (!opposites.some(({ name }) => name === event.type)) continue
    last = event
    isHeld = !isHeld
  }
  return last
}
