import type { ExportCounts } from "../../contract/export-format.js"
import { counted, listed } from "../../core/text.js"

export function viewCounts({ members, messages, tasks, events }: ExportCounts): string {
  return listed([
    counted(members, "member"),
    counted(messages, "message"),
    counted(tasks, "task"),
    counted(events, "event"),
  ])
}
