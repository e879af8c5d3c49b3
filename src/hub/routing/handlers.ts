import { messageDelivered, messageWithdrawn } from "../../contract/events/mail.js"
import { memberRetired } from "../../contract/events/team.js"
import type { routingOperations } from "../../contract/operations/routing.js"
import { loadMessage } from "../mail/messages.js"
import { type Handlers, type Reaction, reaction, type TimerHandlers } from "../team/context.js"
import { assignBuilder } from "./assign.js"
import { digestHandlers } from "./digest-handlers.js"
import { passOnIfSilent, removeResponder, startSilenceTimer } from "./failover.js"
import { forgetWithdrawn } from "./learning.js"
import { closeWindow, decideNow, offerHandlers } from "./negotiation.js"
import { roomHandlers } from "./room-handlers.js"
import { routeHandlers } from "./route-handlers.js"
import { assignAll } from "./router/outcome.js"
import { findOngoing, isUndecided, listOngoing, ROUTING_TIMER, saveRouting } from "./routings.js"

export const routingHandlers: Handlers<typeof routingOperations> = {
  ...roomHandlers,
  ...routeHandlers,
  ...offerHandlers,
  ...digestHandlers,
}

export const routingTimers: TimerHandlers = {
  async [ROUTING_TIMER](context, message) {
    const routing = await findOngoing(context.tx, message)
    if (routing?.phase === "consulting")
      await decideNow(context, routing, "the model didn't answer in time, so the local choice stands")
    else if (routing?.phase === "negotiating") await closeWindow(context, routing)
    else if (routing?.phase === "drafting") await assignBuilder(context, routing, null)
    else if (routing) await passOnIfSilent(context, routing)
  },
}

export const routingReactions: Reaction[] = [
  reaction(messageDelivered, async (context, _, message, reader) => {
    const routing = await findOngoing(context.tx, message)
    if (routing && reader !== null) await startSilenceTimer(context, routing, reader)
  }),
  reaction(messageWithdrawn, async (context, _, message) => {
    const routing = await findOngoing(context.tx, message)
    const reason = "it was withdrawn before anyone was chosen"
    const nobody = routing && isUndecided(routing) && { ...assignAll([]), reason }
    if (routing) await saveRouting(context.tx, { ...routing, ...nobody, phase: "over" }, "It was withdrawn.")
    await forgetWithdrawn(context, message ?? 0)
  }),
  // This must run before mail's own reaction, which would time out a question that has no responder left.
  reaction(memberRetired, async (context, { member, memberId }) => {
    const { tx, roster } = context
    const why = `${member} has retired`
    for (const { message } of await listOngoing(tx)) {
      // Deciding one routing may have decided others, so each is read again.
      const routing = await findOngoing(tx, message)
      if (routing && isUndecided(routing)) await decideNow(context, routing, why)
      else if (routing?.responders.includes(memberId))
        await removeResponder(context, await loadMessage(tx, message), routing, roster.get(memberId), undefined, why)
    }
  }),
]
