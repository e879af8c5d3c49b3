import type { CSSProperties } from "react"
import { HUB } from "../../src/core/names.js"
import { useOverview } from "../api/overview.js"

// Steps of the golden angle keep the hues of any number of members apart.
const GOLDEN_ANGLE = 137.5

/** `index` is the member's place in the order of joining, so its colour never changes. */
export function hueStyle(index: number): CSSProperties {
  return { "--hue": (145 + index * GOLDEN_ANGLE) % 360 } as CSSProperties
}

export function Avatar({ name, size }: { name: string; size?: "small" | "large" }) {
  const index = useOverview().members.findIndex((member) => member.name === name)
  if (name === HUB) return <img className="avatar" data-size={size} src="/page/files/icon.svg" alt="" />
  return (
    <span className="avatar" data-size={size} data-initial={[...name][0]} style={hueStyle(index)} aria-hidden="true" />
  )
}

export function MemberLabel({ name }: { name: string }) {
  return (
    <span className="member-label">
      <Avatar name={name} size="small" />
      <span className="truncate">{name}</span>
    </span>
  )
}
