import { eventType } from "../event.js"

/** `resumed` is false for a command, and for a client that had no conversation to resume. */
export const memberRestarted = eventType<{ member: string; memberId: number; resumed: boolean }>("member.restarted")
