import { formatDuration, SECOND } from "../../core/duration.js"
import type { Stall, StallCause } from "../stall.js"

/** Each cause in a word or two, to stand where a member's state does. */
export const STALL_LABELS: Record<StallCause, string> = {
  stopped: "stopped",
  rate_limit: "rate limited",
  api_error: "API error",
  ended: "ended",
  dialog: "waiting for you",
  silent: "silent",
  deadlock: "deadlocked",
}

/** A stall in whole sentences, without its command. */
export function describeStall(name: string, { detail, until }: Pick<Stall, "detail" | "until">, now: number): string {
  const next = until ? ` The next try is in ${formatDuration(Math.max(SECOND, Date.parse(until) - now))}.` : ""
  const endsInQuotedSentence = /[.?!…]"$/.test(detail ?? "")
  return `${name} ${detail ?? "has stalled"}${endsInQuotedSentence ? "" : "."}${next}`
}
