import { eventType } from "../event.js"
import type { TextQuote } from "../quote.js"

export const restBegan = eventType<{ member: string; buffer: string; cause: string }>("member.rest_began")
export const restEnded = eventType<{ member: string }>("member.rest_ended")
export const memberCameBack = eventType<{
  memberId: number
  since: number
  tasks: readonly number[]
  requests: number
  askers: readonly number[]
}>("member.came_back", { logged: false })
export const memberTookInitiative = eventType<{ memberId: number; text: string; quotes: readonly TextQuote[] }>(
  "member.took_initiative",
  { logged: false },
)
export const memberInterrupted = eventType<{ memberId: number }>("member.interrupted", { logged: false })
