import { counted, listed } from "../../core/text.js"
import type { Counts } from "../../store/export-format.js"

export function viewCounts({ members, messages, tasks, events }: Counts): string {
  return listed([
    counted(members, "member"),
    counted(messages, "message"),
    counted(tasks, "task"),
    counted(events, "event"),
  ])
}
