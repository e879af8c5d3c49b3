import { STALL_LABELS } from "../../../src/contract/wording/stall.js"
import { useOverview } from "../../api/overview.js"
import { useHubQuery } from "../../api/queries.js"
import type { Member } from "../../api/types.js"
import type { Tone } from "../../components/badge.js"
import { humanize } from "../../lib/format.js"

const STATE_TONES: Record<string, Tone> = {
  working: "green",
  resting: "blue",
  waiting: "amber",
  paused: "red",
  stalled: "red",
}

/** The one word by which a member is coloured and filtered. A dialog is a stall too, but has a state of its own. */
export function shownState({ state, paused, stall }: Member): string {
  if (paused) return "paused"
  return stall && stall.cause !== "dialog" ? "stalled" : state
}

export function MemberState({ member }: { member: Member }) {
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

/** Returns a function that describes what an agent is doing: its own report, or else its task. */
export function useAgentActivity(): (agent: Member) => string | undefined {
  const { members } = useOverview()
  const active = useHubQuery("tasks", { state: "active" }).data?.tasks
  const checking = useHubQuery("tasks", { state: "checking" }).data?.tasks
  const blocked = useHubQuery("tasks", { state: "blocked" }).data?.tasks
  return ({ name, activity, rest, buffer }) => {
    if (rest) return describeCover(members.find((member) => member.name === buffer))
    const [activeTitle, checkingTitle, blockedTitle] = [active, checking, blocked].map(
      (tasks) => tasks?.find(({ owner }) => owner === name)?.title,
    )
    return (
      activity ??
      activeTitle ??
      (checkingTitle && `Being checked: ${checkingTitle}`) ??
      (blockedTitle && `Blocked: ${blockedTitle}`)
    )
  }
}

function describeCover(buffer: Member | undefined): string {
  if (!buffer) return "nobody stands in"
  const state = shownState(buffer)
  const gap = buffer.rest ? "resting too" : buffer.stall ? "stalled" : ["paused", "offline"].includes(state) && state
  return gap ? `no cover, since ${buffer.name} is ${gap}` : `${buffer.name} stands in`
}

const ATTENTION_ORDER: Member["state"][] = ["waiting", "resting", "working", "idle", "offline"]

/** Sorts first the agents most likely to need attention. A paused or strained agent ranks just after a waiting one. */
export function byAttention(a: Member, b: Member): number {
  const rank = ({ state, stall, paused, mood }: Member) => {
    if (stall) return -1
    const isTroubled = state !== "waiting" && (paused || mood === "strained" || mood === "burned_out")
    return isTroubled ? 0.5 : ATTENTION_ORDER.indexOf(state)
  }
  return rank(a) - rank(b)
}
