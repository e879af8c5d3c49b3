import { eventType } from "../event.js"

/** `resumed` is false for a command, and for a client that had no conversation to resume. */
export const memberRestarted = eventType<{ member: string; memberId: number; resumed: boolean }>("member.restarted")

/** By `earshot up`, for the first time. */
export const memberStarted = eventType<{ member: string; memberId: number }>("member.started")

/** By `earshot down`. */
export const memberStopped = eventType<{ member: string; memberId: number }>("member.stopped")

/** A member is now down, or no longer. */
export const downChanged = eventType("member.down_changed", { logged: false })
