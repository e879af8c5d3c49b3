import { counted } from "../../core/text.js"

/** The hub counts a backlog no further than this. */
export const MAX_COUNTED = 1000

/** Words a page's `more`, which at `MAX_COUNTED` is only a lower bound. */
export function moreMessages(more: number): string {
  return more < MAX_COUNTED ? counted(more, "more message") : "1,000+ more messages"
}
