import type { ReactNode } from "react"
import { percent } from "../../../src/core/text.js"
import type { Member } from "../../api/types.js"
import { Icon } from "../../components/icon.js"

const LOW = 0.3
const MIDDLING = 0.55

export function Mood({ member: { mood, state } }: { member: Member }): ReactNode {
  return (
    mood && (
      <span className="mood" data-mood={mood} data-away={state === "offline" || state === "resting" || undefined}>
        {mood.replace("_", " ")}
      </span>
    )
  )
}

export function Energy({ member: { needs, state } }: { member: Member }): ReactNode {
  if (!needs) return null
  const { energy } = needs
  const tone = energy < LOW ? "red" : energy < MIDDLING ? "amber" : "green"
  return (
    <span className="energy" role="img" aria-label={`Energy ${percent(energy)}`} title="Energy">
      <Icon name="bolt" />
      <span className="bar" data-tone={state === "offline" ? undefined : tone}>
        <span style={{ width: percent(energy) }} />
      </span>
      <span className="figure">{percent(energy)}</span>
    </span>
  )
}
