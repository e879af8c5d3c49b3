import type { Flag } from "./flag.js"

export interface RoutingRow {
  message: number
  /** Whether the router still has work to do on this post. */
  ongoing: Flag
  /** The part that is shown with the message. */
  outcome: string
  details: string
}

export interface DigestRow {
  snapshot: string
  /** The team, as it was for each of the lessons since the snapshot. */
  profiles: string
}

export interface LessonRow {
  number: number
  message: number
  details: string
}

export interface RoutingRows {
  routings: RoutingRow
  digests: DigestRow
  lessons: LessonRow
  /** How many routed posts went to somebody else. */
  passed_over: { member: number; posts: number }
}
