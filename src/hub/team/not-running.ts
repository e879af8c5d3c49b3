import type { Context } from "./context.js"
import { isDown } from "./launch-state.js"
import { presenceOf } from "./presence.js"
import type { Teammate } from "./teammate.js"

/** For a list of teammates: the mark of an agent that will do nothing until somebody starts it. */
export function whyNotRunning(context: Context, member: Teammate): "never started" | "down" | undefined {
  const { state, lastSeen } = presenceOf(context, member)
  if (member.human || state !== "offline") return undefined
  if (isDown(member)) return "down"
  // One that earshot has launched may just not have been heard from yet.
  return lastSeen === null && !member.turns.launch ? "never started" : undefined
}
