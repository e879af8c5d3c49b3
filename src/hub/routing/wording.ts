import { formatDuration } from "../../core/duration.js"
import { listed } from "../../core/text.js"
import type { Context } from "../team/context.js"
import type { Choice, StoredRouting } from "./routings.js"

export const namesOf = ({ roster }: Context, ids: readonly number[]): string[] => ids.map((id) => roster.get(id).name)

export const listNames = (context: Context, ids: readonly number[]): string => listed(namesOf(context, ids))

export function describeChoice(context: Context, { mode, responders, reason }: Choice): string {
  const how = { solo: "", parallel: " in parallel", synthesis: " for a synthesis" }[mode]
  return `Routed to ${listNames(context, responders)}${how}: ${reason}.`
}

/** The note in the sender's receipt. */
export function describeRouting(context: Context, routing: StoredRouting): string {
  const otherwise = `Otherwise it goes to ${listNames(context, routing.responders)}.`
  if (routing.phase === "consulting") return `The router's model is being asked who should answer. ${otherwise}`
  if (routing.phase !== "negotiating") return describeChoice(context, routing)
  const invited = routing.invited.map(({ id }) => id)
  const window = formatDuration(context.settings.router.window)
  return `It is a close call, so ${listNames(context, invited)} may claim it within ${window}. ${otherwise}`
}

/** The note that a responder gets with the post. */
export function describeRole(context: Context, routing: StoredRouting, member: number): string {
  const { mode, responders, reason, isByName } = routing
  const otherIds = responders.filter((id) => id !== member)
  const others = listNames(context, otherIds)
  const role = {
    solo: "You answer this",
    parallel: `You answer your part, beside ${others}`,
    synthesis:
      responders[0] === member
        ? `You draft the answer, and ${others} builds on it`
        : `You build on the draft of ${others}`,
  }[mode]
  return `${role}: ${reason}.${isByName ? "" : " If it isn't yours, defer it with route."}`
}
