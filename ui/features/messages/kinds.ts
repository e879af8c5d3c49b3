import { HUB } from "../../../src/core/names.js"
import type { Entry } from "../../api/types.js"
import type { Tone } from "../../components/badge.js"
import { inWords } from "../../lib/format.js"

const KINDS: Record<string, [title: string, tone?: Tone]> = {
  request: ["Question", "blue"],
  request_help: ["Needs help", "blue"],
  handoff: ["Handoff", "blue"],
  proposal: ["Proposal", "accent"],
  blocker_alert: ["Blocker", "amber"],
  blocked_task: ["Blocked task", "amber"],
  stopped_chain: ["Stopped chain", "amber"],
  permission: ["Permission dialog", "amber"],
  escalation: ["Escalation", "red"],
  approval: ["Approval", "green"],
  rejection: ["Rejection", "red"],
  disagreement: ["Disagreement", "amber"],
  flag: ["Flag", "amber"],
  status_update: ["Status"],
  heads_up: ["Heads-up"],
  check_in: ["Check-in"],
  gratitude: ["Thanks"],
  say: ["Said", "accent"],
  trust: ["Not trusted yet", "amber"],
  budget: ["Out of budget", "amber"],
  webhook: ["Webhook fails", "amber"],
  ingest: ["Report"],
}

export function describeKind(kind: string): { title: string; tone?: Tone } {
  const [title, tone] = KINDS[kind] ?? [inWords(kind)]
  return { title, tone }
}

export function isSaid({ kind }: Entry): boolean {
  return kind === "say"
}

export function isStatusLine({ kind, from }: Entry): boolean {
  return kind === "status_update" && from !== HUB
}
