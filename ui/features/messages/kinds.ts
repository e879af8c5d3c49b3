import { traitsOf } from "../../../src/contract/kinds.js"
import type { Tone } from "../../components/badge.js"
import { humanize } from "../../lib/format.js"

/** The pending items that are not messages, and so have no row in the table of kinds. */
const WARNING_TITLES: Record<string, string> = {
  blocked_task: "Blocked task",
  stopped_chain: "Stopped chain",
  permission: "Permission dialog",
  trust: "Not trusted yet",
  budget: "Out of budget",
  link: "Broken link",
  webhook: "Webhook fails",
}

/** The title and colour for the kind of a message or of a pending item. */
export function describeKind(kind: string): { title: string; tone?: Tone } {
  if (kind === "stall") return { title: "Stalled", tone: "red" }
  const { label, tone } = traitsOf(kind)
  const warning = WARNING_TITLES[kind]
  return warning ? { title: warning, tone: "amber" } : { title: label ?? humanize(kind), tone }
}
