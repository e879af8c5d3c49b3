import type { MemberBrief } from "../../../src/contract/page-team.js"
import { STALL_LABELS } from "../../../src/contract/wording/stall.js"
import type { Tone } from "../../components/badge.js"
import { humanize } from "../../lib/format.js"

type Stated = Pick<MemberBrief, "state" | "paused" | "stall" | "down">

const STATE_TONES: Record<string, Tone> = {
  working: "green",
  resting: "blue",
  waiting: "amber",
  paused: "amber",
  stalled: "red",
}

/** The one word by which a member is coloured and filtered. A dialog is a stall too, but has a state of its own. */
export function shownState({ state, paused, stall }: Stated): string {
  if (paused) return "paused"
  return stall && stall.cause !== "dialog" ? "stalled" : state
}

export function MemberState({ member }: { member: Stated }) {
  const { paused, stall, down } = member
  const state = down && member.state === "offline" ? "down" : member.state
  const title = stall ? humanize(STALL_LABELS[stall.cause]) : state === "waiting" ? "Waiting for you" : humanize(state)
  const shown = shownState(member)
  return (
    <span className="state" data-state={shown} data-tone={STATE_TONES[shown]}>
      {paused ? `Paused, ${title.toLowerCase()}` : title}
    </span>
  )
}
