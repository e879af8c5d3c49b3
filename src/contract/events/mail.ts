import { eventType } from "../event.js"
import type { Mode, Priority } from "../kinds.js"
import type { Via } from "../operation.js"

export interface MessageSent {
  kind: string
  priority: Priority
  via: Via
  tags: string[]
  deliveries: { to: string; mode: Mode }[]
  /** A salted hash of everything about the message that never changes. */
  digest: string
}

export const messageSent = eventType<MessageSent>("message.sent")
export const messageRefused = eventType<{ code: string; to: string[]; via: Via }>("message.refused")
export const messageDelivered = eventType<{ to: string; attempt: number }>("message.delivered")
export const messageRead = eventType<{ to: string }>("message.read")
export const messageReturned = eventType<{ to: string; why: "lease_over" | "failed" | "released" | "turn_died" }>(
  "message.returned",
)
export const messageSetAside = eventType<{ to: string; failures: number }>("message.set_aside")
export const messageWithdrawn = eventType("message.withdrawn")

export const requestOpened = eventType("request.opened", { logged: false })
export const requestAnswered = eventType<{ answer: string; late: boolean }>("request.answered")
export const requestDeclined = eventType<{ answer: string }>("request.declined")
export const requestTimedOut = eventType<{ silent: string[] }>("request.timed_out")
export const requestReopened = eventType<{ answer: string }>("request.reopened")

export const chainStopped = eventType<{ chain: number; members: string[] }>("chain.stopped")
export const chainResumed = eventType<{ chain: number }>("chain.resumed")
/** A post gained a recipient after it was sent, so the message's digest doesn't cover that recipient. */
export const messagePassedOn = eventType<{ to: string; memberId: number; mode: Mode }>("message.passed_on")
