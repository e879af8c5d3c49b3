import type { CheckAttempt } from "../check.js"
import { eventType } from "../event.js"

export const checkRequested = eventType<{ task: string; commit: string }>("check.requested")
export const checkEnded = eventType<{ task: string; commit: string; outcome: CheckAttempt["outcome"] }>("check.ended")
