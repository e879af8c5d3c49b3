import { percent } from "../../../src/core/text.js"
import type { Member } from "../../api/types.js"
import { Meter } from "../../components/badge.js"
import { Icon } from "../../components/icon.js"

const LOW_ENERGY = 0.3
const MEDIUM_ENERGY = 0.55
const MOOD_COLOURS: Record<string, string> = { inspired: "green", tired: "amber", strained: "red", burned_out: "red" }

export function Mood({ member: { mood, state } }: { member: Member }) {
  if (!mood) return null
  // Green would suggest that an offline or resting agent is ready for work.
  const isMuted = mood === "inspired" && (state === "offline" || state === "resting")
  return <span className={`mood meta ${(!isMuted && MOOD_COLOURS[mood]) || ""}`}>{mood.replace("_", " ")}</span>
}

export function Energy({ member: { needs, state, stall } }: { member: Member }) {
  if (!needs || stall) return null
  const { energy } = needs
  const tone = energy < LOW_ENERGY ? "red" : energy < MEDIUM_ENERGY ? "amber" : "green"
  return (
    <span className="energy row" role="img" aria-label={`Energy ${percent(energy)}`} title="Energy">
      <Icon name="bolt" />
      <Meter value={energy} tone={state === "offline" ? undefined : tone} />
      <span className="numeric">{percent(energy)}</span>
    </span>
  )
}
