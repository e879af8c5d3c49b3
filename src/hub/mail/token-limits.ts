import type { SendContext, WriteContext } from "../team/context.js"
import { isInRoom } from "../team/rooms.js"
import type { Teammate } from "../team/teammate.js"
import { mayWriteTo, requireMayPostIn, requireMaySend, requireMayWriteTo } from "../team/token-limits.js"
import type { Stage } from "./draft.js"
import type { Notice } from "./notices.js"

/**
 * Enforces the limits of the token that causes a message. It runs before the router, stand-ins and rules, since the
 * recipients that those add are the team's own choice.
 */
export const applyTokenLimits: Stage = ({ sender, kind, room, recipients }, context) => {
  const { token } = context
  if (!token?.limits) return
  const isTokenHolder = sender.id === token.member
  // When the token's holder finishes a task, the next task's assignment is sent in its assigner's name.
  if (!isTokenHolder && kind === "message") return

  if (isTokenHolder) requireMaySend(context, kind)
  if (room) requireMayPostIn(context, room)
  const members = [...recipients.values()].map(({ member }) => member)
  requireMayWriteTo(context, room ? members.filter((member) => !member.human && !isInRoom(room, member)) : members)
}

/**
 * A notice about a task quotes the token holder's words. Members that the token may not write to must still hear of the
 * task, so they get a notice without the quote. If the holder added the task itself, the call is refused.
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
