import type { CSSProperties, ReactNode } from "react"
import { HUB } from "../../src/core/names.js"
import { useOverview } from "../api/overview.js"

// The golden angle keeps the colours of any number of members apart.
const TURN = 137.5

/** By the order of joining, so a member keeps its colour for good. */
export function hueAt(index: number): CSSProperties {
  return { "--hue": (145 + index * TURN) % 360 } as CSSProperties
}

export function Avatar({ name, size }: { name: string; size?: "small" | "large" }): ReactNode {
  const index = useOverview().members.findIndex((member) => member.name === name)
  if (name === HUB) return <img className="avatar" data-size={size} src="/page/files/icon.svg" alt="" />
  return (
    <span className="avatar" data-size={size} data-initial={[...name][0]} style={hueAt(index)} aria-hidden="true" />
  )
}

export function Person({ name }: { name: string }): ReactNode {
  return (
    <span className="person">
      <Avatar name={name} size="small" />
      <span className="clip">{name}</span>
    </span>
  )
}
