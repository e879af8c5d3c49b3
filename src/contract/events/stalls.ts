import { eventType } from "../event.js"
import type { StallCause } from "../stall.js"

interface AboutStall {
  member: string
  memberId: number
  cause: StallCause
}

/** `detail` is in the hub's own words, and never quotes the agent or its client. */
export const stallBegan = eventType<AboutStall & { detail: string; command: string }>("stall.began")
export const stallEnded = eventType<AboutStall>("stall.ended")
/** The stall was put in front of the members in `to`. */
export const stallReported = eventType<AboutStall & { to: string[] }>("stall.reported")

/** Something that a stall depends on has changed, so stalls are checked before the transaction commits. */
export const stallCheckDue = eventType("stall.check_due", { logged: false })
