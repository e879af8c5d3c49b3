import type { ExportCounts } from "../../contract/export-format.js"
import { counted, listed } from "../../core/text.js"

export function viewCounts({ members, messages, tasks, events }: ExportCounts): string {
  const counts = { member: members, message: messages, task: tasks, event: events }
  return listed(Object.entries(counts).map(([noun, count]) => counted(count, noun)))
}
