import { formatDuration } from "../../core/duration.js"
import { listed } from "../../core/text.js"
import type { Context } from "../team/context.js"
import type { StoredRouting } from "./routings.js"

type Choice = Pick<StoredRouting, "mode" | "responders">

export function listNames({ roster }: Context, ids: readonly number[]): string {
  return listed(ids.map((id) => roster.get(id).name))
}

export function describeChoice(context: Context, { mode, responders }: Choice): string {
  if (mode !== "synthesis")
    return `Routed to ${listNames(context, responders)}${mode === "parallel" ? " in parallel" : ""}`
  return `Routed to ${listNames(context, responders)} for a synthesis`
}

/** For the receipt. */
export function describeRouting(context: Context, routing: StoredRouting): string {
  const { router } = context.settings
  const otherwise = `Otherwise it goes to ${listNames(context, routing.responders)}.`
  if (routing.phase === "consulting") return `The router's model is being asked who should answer. ${otherwise}`
  if (routing.phase !== "negotiating") return `${describeChoice(context, routing)}: ${routing.reason}.`
  const invited = listNames(
    context,
    routing.invited.map(({ id }) => id),
  )
  return `It is a close call, so ${invited} may claim it within ${formatDuration(router.window)}. ${otherwise}`
}

/** What a responder is told with the post. */
export function roleOf(
  context: Context,
  { mode, responders, reason, isByName }: StoredRouting,
  member: number,
): string {
  const others = listNames(
    context,
    responders.filter((id) => id !== member),
  )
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
