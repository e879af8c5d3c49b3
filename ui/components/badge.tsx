import type { ReactNode } from "react"
import { percent } from "../../src/core/text.js"

export type Tone = "red" | "amber" | "green" | "blue" | "accent"

export function Badge({ tone, children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  )
}

export function PriorityBadge({ priority }: { priority: string }) {
  if (priority === "urgent") return <Badge tone="red">Urgent</Badge>
  return priority === "high" && <Badge tone="amber">High priority</Badge>
}

export function CountBadge({ count, isPrimary = false }: { count: number; isPrimary?: boolean }) {
  return (
    count > 0 && <span className={`count-badge ${isPrimary ? "primary" : ""}`}>{count > 999 ? "999+" : count}</span>
  )
}

/** A horizontal bar for a value from 0 to 1. */
export function Meter({ value, tone }: { value: number; tone?: Tone }) {
  return (
    <span className="meter" data-tone={tone}>
      <span style={{ width: percent(value) }} />
    </span>
  )
}
