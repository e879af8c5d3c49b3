import { createContext, useContext } from "react"
import type { MemberBrief } from "../../src/contract/page-team.js"
import { nameKey } from "../../src/core/names.js"
import type { Overview } from "./types.js"

export const OverviewContext = createContext<Overview | null>(null)

/** `App` renders the views only once the overview has loaded, so the context is never null. */
export function useOverview(): Overview {
  return useContext(OverviewContext) as Overview
}

/** Also finds a member by a former name, so that an old address leads to it. */
export function useMember(name: string): MemberBrief | undefined {
  const { members } = useOverview()
  const isMeant = (other: string) => nameKey(other) === nameKey(name)
  return (
    members.find((member) => member.name === name) ??
    members.find((member) => isMeant(member.name)) ??
    members.find(({ formerNames }) => formerNames.some(isMeant))
  )
}

export function useActiveMembers(): MemberBrief[] {
  return useOverview().members.filter(({ state }) => state !== "retired")
}

export function useAgents(): MemberBrief[] {
  return useActiveMembers().filter(({ human }) => !human)
}
