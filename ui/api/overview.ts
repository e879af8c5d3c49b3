import { createContext, useContext } from "react"
import type { Member, Overview } from "./types.js"

export const OverviewContext = createContext<Overview | null>(null)

/** `App` renders the views only once the overview has loaded, so the context is never null. */
export function useOverview(): Overview {
  return useContext(OverviewContext) as Overview
}

export function useMember(name: string): Member | undefined {
  return useOverview().members.find((member) => member.name === name)
}

export function useActiveMembers(): Member[] {
  return useOverview().members.filter(({ state }) => state !== "retired")
}

export function useAgents(): Member[] {
  return useActiveMembers().filter(({ human }) => !human)
}
