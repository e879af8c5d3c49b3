import { eventType } from "../event.js"
import type { TextQuote } from "../quote.js"

export const restBegan = eventType<{ member: string; buffer: string; cause: string }>("member.rest_began")
export const restEnded = eventType<{ member: string }>("member.rest_ended")

/** A rest or a rate limit, with the work that went to the member's buffer during it. */
export interface EndedAbsence {
  memberId: number
  /** Null for a rate limit. */
  restedSince: number | null
  tasks: readonly number[]
  requests: number
  askers: readonly number[]
}

export const memberCameBack = eventType<EndedAbsence>("member.came_back", { logged: false })
export const memberTookInitiative = eventType<{ memberId: number; text: string; quotes: readonly TextQuote[] }>(
  "member.took_initiative",
  { logged: false },
)
export const memberInterrupted = eventType<{ memberId: number }>("member.interrupted", { logged: false })
