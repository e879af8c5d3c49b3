import { messageDelivered, messageWithdrawn } from "../../contract/events/mail.js"
import { memberRetired } from "../../contract/events/team.js"
import type { routingOperations } from "../../contract/operations/routing.js"
import { loadMessage } from "../mail/messages.js"
import type { Handlers, Reaction, TimerHandlers } from "../team/context.js"
import { reaction } from "../team/context.js"
import { bringInBuilder, noteHandedOver, passOnIfSilent } from "./assign.js"
import { counterHandlers, removeResponder } from "./claims.js"
import { digestHandlers, forgetWithdrawn } from "./learning.js"
import { closeWindow, decideNow, offerHandlers } from "./negotiation.js"
import { roomHandlers } from "./room-handlers.js"
import { isUndecided, ongoingRoutings, ROUTING_TIMER, saveRouting, withStep } from "./routings.js"

export const routingHandlers: Handlers<typeof routingOperations> = {
  ...roomHandlers,
  ...counterHandlers,
  ...offerHandlers,
  ...digestHandlers,
}

export const routingTimers: TimerHandlers = {
  async [ROUTING_TIMER](change, message) {
    const routing = (await ongoingRoutings(change.tx)).get(message)
    if (routing?.phase === "consulting")
      await decideNow(change, routing, "the model didn't answer in time, so the local choice stands")
    else if (routing?.phase === "negotiating") await closeWindow(change, routing)
    else if (routing?.phase === "drafting") await bringInBuilder(change, routing, null)
    else if (routing) await passOnIfSilent(change, routing)
  },
}

export const routingReactions: Reaction[] = [
  reaction(messageDelivered, async (change, _, message, reader) => {
    const routing = (await ongoingRoutings(change.tx)).get(message ?? 0)
    if (routing && reader !== null) await noteHandedOver(change, routing, reader)
  }),
  reaction(messageWithdrawn, async ({ tx }, _, message) => {
    const routing = (await ongoingRoutings(tx)).get(message ?? 0)
    if (!routing) return
    const nobody = isUndecided(routing) && {
      mode: "solo" as const,
      responders: [],
      reason: "it was withdrawn before anyone was chosen",
    }
    await saveRouting(tx, withStep({ ...routing, ...nobody, phase: "over" }, tx.now, "It was withdrawn."))
  }),
  reaction(messageWithdrawn, (change, _, message) => forgetWithdrawn(change, message ?? 0)),
  // Before mail's own reaction, which would time out a question that nobody is left to answer.
  reaction(memberRetired, async (change, { member, memberId }) => {
    const { tx, roster } = change
    for (const message of [...(await ongoingRoutings(tx)).keys()]) {
      const routing = (await ongoingRoutings(tx)).get(message)
      if (routing && isUndecided(routing)) await decideNow(change, routing, `${member} has retired`)
      else if (routing?.responders.includes(memberId))
        await removeResponder(
          change,
          await loadMessage(tx, message),
          routing,
          roster.get(memberId),
          undefined,
          `${member} has retired`,
        )
    }
  }),
]
