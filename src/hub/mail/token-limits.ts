import type { SendContext, WriteContext } from "../team/context.js"
import { isInRoom } from "../team/rooms.js"
import type { Teammate } from "../team/teammate.js"
import { mayWriteTo, requireMayPostIn, requireMaySend, requireMayWriteTo } from "../team/token-limits.js"
import type { Stage } from "./draft.js"
import type { Notice } from "./notices.js"

/**
 * Holds a message to the limits of the token that causes it. It comes before the router, stand-ins and rules, since
 * whom those add is the team's own choice.
 */
export const applyTokenLimits: Stage = ({ sender, kind, room, recipients }, context) => {
  const { token } = context
  if (!token?.limits) return
  const isItsOwn = sender.id === token.member
  // Its finishing a task may start the next, which that task's assigner sends.
  if (!isItsOwn && kind === "message") return

  if (isItsOwn) requireMaySend(context, kind)
  if (room) requireMayPostIn(context, room)
  const members = [...recipients.values()].map(({ member }) => member)
  requireMayWriteTo(context, room ? members.filter((member) => !member.human && !isInRoom(room, member)) : members)
}

/**
 * A notice of what a limited token did to a task quotes its words. Those that it may not write to must still hear of a
 * task that it was given, so they get a line without them. On a task that it added itself, the call is refused.
 */
export function splitByTokenLimits(
  context: WriteContext & Pick<SendContext, "token">,
  actor: Teammate,
  notice: Notice,
): Notice[] {
  const outside = notice.to.filter((member) => !mayWriteTo(context, member))
  if (outside.length === 0) return [notice]
  const [, creator] = notice.parties ?? []
  if (creator === actor.id) requireMayWriteTo(context, outside)

  const text = `There is news from ${actor.name} on ${notice.ref?.value}. Its token may not write to you, so see the task.`
  const within = notice.to.filter((member) => !outside.includes(member))
  return [
    { ...notice, to: within },
    { ...notice, to: outside, text },
  ].filter(({ to }) => to.length > 0)
}
