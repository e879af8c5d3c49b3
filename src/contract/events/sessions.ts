import { eventType } from "../event.js"

export type CloseReason = "ended" | "gone" | "retired"

export const seatAdded = eventType<{ client: string; member: string }>("member.connected")
export const sessionOpened = eventType<{ client: string }>("session.opened")
export const sessionClosed = eventType<{ client: string; why: CloseReason }>("session.closed")
export const sessionWaiting = eventType<{ client: string }>("session.waiting")

export const wakeSent = eventType<{ to: string; attempt: number }>("wake.sent")
export const wakeFailed = eventType<{ to: string; attempts: number }>("wake.failed")
export const requestOverlooked = eventType<{ by: string }>("request.overlooked")
