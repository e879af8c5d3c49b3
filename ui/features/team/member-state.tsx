import { useOverview } from "../../api/overview.js"
import { useHubQuery } from "../../api/queries.js"
import type { Member } from "../../api/types.js"
import type { Tone } from "../../components/badge.js"
import { humanize } from "../../lib/format.js"

const STATE_TONES: Record<string, Tone> = { working: "green", resting: "blue", waiting: "amber", paused: "red" }

export function MemberState({ member: { state, paused } }: { member: Member }) {
  const title = state === "waiting" ? "Waiting for you" : humanize(state)
  const shown = paused ? "paused" : state
  return (
    <span className="state" data-state={shown} data-tone={STATE_TONES[shown]}>
      {paused ? `Paused, ${title.toLowerCase()}` : title}
    </span>
  )
}

/** Returns a function that describes what an agent is doing: its own report, or else its active or blocked task. */
export function useAgentActivity(): (agent: Member) => string | undefined {
  const { members } = useOverview()
  const active = useHubQuery("tasks", { state: "active" }).data?.tasks
  const blocked = useHubQuery("tasks", { state: "blocked" }).data?.tasks
  return ({ name, activity, rest, buffer }) => {
    if (rest) return describeCover(members.find((member) => member.name === buffer))
    const [activeTitle, blockedTitle] = [active, blocked].map(
      (tasks) => tasks?.find(({ owner }) => owner === name)?.title,
    )
    return activity ?? activeTitle ?? (blockedTitle && `Blocked: ${blockedTitle}`)
  }
}

function describeCover(buffer: Member | undefined): string {
  if (!buffer) return "nobody stands in"
  const gap = buffer.rest ? "resting too" : buffer.paused ? "paused" : buffer.state === "offline" && "offline"
  return gap ? `no cover, since ${buffer.name} is ${gap}` : `${buffer.name} stands in`
}

const ATTENTION_ORDER: Member["state"][] = ["waiting", "resting", "working", "idle", "offline"]

/** Sorts first the agents most likely to need attention. A paused or strained agent ranks just after a waiting one. */
export function byAttention(a: Member, b: Member): number {
  const rank = ({ state, paused, mood }: Member) =>
    state !== "waiting" && (paused || mood === "strained" || mood === "burned_out")
      ? 0.5
      : ATTENTION_ORDER.indexOf(state)
  return rank(a) - rank(b)
}
