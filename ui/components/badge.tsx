import type { ReactNode } from "react"

export type Tone = "red" | "amber" | "green" | "blue" | "accent"

export function Badge({ tone, children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  )
}

export function PriorityBadge({ priority }: { priority: string }): ReactNode {
  if (priority === "urgent") return <Badge tone="red">Urgent</Badge>
  return priority === "high" && <Badge tone="amber">High priority</Badge>
}

export function Count({ of, isLoud = false }: { of: number; isLoud?: boolean }): ReactNode {
  return of > 0 && <span className={isLoud ? "count loud" : "count"}>{of > 999 ? "999+" : of}</span>
}
