import type { ReactNode } from "react"
import { useOverview } from "../../api/overview.js"
import { useHub } from "../../api/queries.js"
import type { Member } from "../../api/types.js"
import { inWords } from "../../lib/format.js"

export function State({ member: { state, paused } }: { member: Member }): ReactNode {
  const title = state === "waiting" ? "Waiting for you" : inWords(state)
  return (
    <span className="state" data-state={paused ? "paused" : state}>
      {paused ? `Paused, ${title.toLowerCase()}` : title}
    </span>
  )
}

/** What an agent has said that it is doing, else the task that it has claimed or is stuck on. */
export function useDoing(): (agent: Member) => string | undefined {
  const { members } = useOverview()
  const active = useHub("tasks", { state: "active" }).data?.tasks
  const blocked = useHub("tasks", { state: "blocked" }).data?.tasks
  return ({ name, activity, rest, buffer }) => {
    if (rest) return describeCover(members.find((member) => member.name === buffer))
    const [inHand, stuck] = [active, blocked].map((tasks) => tasks?.find(({ owner }) => owner === name)?.title)
    return activity ?? inHand ?? (stuck && `Blocked: ${stuck}`)
  }
}

function describeCover(buffer: Member | undefined): string {
  if (!buffer) return "nobody stands in"
  const gap = buffer.rest ? "resting too" : buffer.paused ? "paused" : buffer.state === "offline" && "offline"
  return gap ? `no cover, since ${buffer.name} is ${gap}` : `${buffer.name} stands in`
}

const ATTENTION: Member["state"][] = ["waiting", "resting", "working", "idle", "offline"]

/** For a team that is too large to take in: those first that a person would look for. */
export function byAttention(a: Member, b: Member): number {
  const rank = ({ state, paused, mood }: Member) =>
    state !== "waiting" && (paused || mood === "strained" || mood === "burned_out") ? 0.5 : ATTENTION.indexOf(state)
  return rank(a) - rank(b)
}
