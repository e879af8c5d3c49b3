import { formatDuration, SECOND } from "../../core/duration.js"
import type { Stall } from "../stall.js"

/** A stall in whole sentences, without its command. */
export function describeStall(name: string, { detail, until }: Pick<Stall, "detail" | "until">, now: number): string {
  const next = until ? ` The next try is in ${formatDuration(Math.max(SECOND, Date.parse(until) - now))}.` : ""
  return `${name} ${detail ?? "has stalled"}.${next}`
}
