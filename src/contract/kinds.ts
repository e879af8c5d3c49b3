export const PRIORITIES = ["low", "normal", "high", "urgent"] as const
export type Priority = (typeof PRIORITIES)[number]

/** `wake` starts a turn. `quiet` rides along with one that happens anyway. `passive` waits to be pulled. */
export const MODES = ["wake", "quiet", "passive"] as const
export type Mode = (typeof MODES)[number]

interface KindDefaults {
  mode: Mode
  needsAnswer?: true
  priority?: Priority
  /** As a reply to a request, it says how things stand and leaves the request open. */
  leavesOpen?: true
}

const table = {
  message: { mode: "wake" },
  request: { mode: "wake", needsAnswer: true },
  request_help: { mode: "wake", needsAnswer: true },
  handoff: { mode: "wake", needsAnswer: true },
  proposal: { mode: "wake", needsAnswer: true },
  blocker_alert: { mode: "wake", needsAnswer: true, priority: "high" },
  escalation: { mode: "wake", needsAnswer: true, priority: "high" },
  response: { mode: "wake" },
  approval: { mode: "wake" },
  rejection: { mode: "wake" },
  disagreement: { mode: "wake" },
  flag: { mode: "wake" },
  say: { mode: "wake" },
  status_update: { mode: "quiet", leavesOpen: true },
  heads_up: { mode: "quiet" },
  check_in: { mode: "quiet", priority: "low" },
  gratitude: { mode: "quiet", priority: "low" },
  ingest: { mode: "passive", leavesOpen: true },
} satisfies Record<string, KindDefaults>

export type Kind = keyof typeof table
export const KINDS: Record<Kind, KindDefaults> = table
export const KIND_NAMES = Object.keys(table) as [Kind, ...Kind[]]

export const KIND_ALIASES = {
  question: "request",
  propose: "proposal",
  notification: "heads_up",
  inform: "heads_up",
} as const

/** Whether a reply to a request leaves it open. */
export function isInterim(kind: string, { acknowledgement }: { acknowledgement?: boolean }): boolean {
  return Boolean(KINDS[kind as Kind]?.leavesOpen || acknowledgement)
}

/** Lower is more pressing. */
export function priorityRank(priority: Priority): number {
  return PRIORITIES.length - 1 - PRIORITIES.indexOf(priority)
}
