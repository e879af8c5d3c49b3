import { eventType } from "../event.js"

/** By a human on the page. `member.restarted` follows once the program is started. */
export const restartAsked = eventType<{ member: string; memberId: number }>("member.restart_asked")
