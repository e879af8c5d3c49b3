import type { routingOperations } from "../../contract/operations/routing.js"
import { isoTime } from "../../core/clock.js"
import { loadMessage, viewMessage } from "../mail/messages.js"
import { dueTimeOf } from "../store/timers.js"
import type { Context, Handlers, WriteContext } from "../team/context.js"
import { presenceOf } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import { passOnOrGiveUp, scoreOf, sendTo } from "./assign.js"
import { teach } from "./learning.js"
import type { Bid } from "./router/outcome.js"
import { resolve, scopeOf } from "./router/outcome.js"
import type { StoredRouting } from "./routings.js"
import { hasDeferred, isUndecided, ongoingRoutings, saveRouting, timerOf, withStep } from "./routings.js"

// A close call is offered to the contenders that have signed up. An offer is no mail: it wakes no model.

const UNNAMED = ""

export function isNegotiating(context: Context, member: Teammate): boolean {
  return member.expertise.negotiates && !member.paused && presenceOf(context, member).state !== "offline"
}

function subscriptionsOf({ waits }: Context, member: number): string[] {
  return waits.reasonsOf(member).flatMap((reason) => (reason.for === "offer" ? [reason.reader] : []))
}

async function setNegotiates({ tx, roster }: WriteContext, id: number, negotiates: boolean): Promise<void> {
  const member = roster.get(id)
  if (member.expertise.negotiates !== negotiates)
    await roster.save(tx, { ...member, expertise: { ...member.expertise, negotiates } })
}

export const offerHandlers: Pick<Handlers<typeof routingOperations>, "offers" | "stopOffers"> = {
  offers: {
    async run(call, { reader = UNNAMED }) {
      const { tx, roster, speaker, wait } = call
      if (wait.isDismissed) return { offers: [] }
      await setNegotiates(call, speaker.id, true)
      const offers = []
      for (const routing of [...(await ongoingRoutings(tx)).values()]) {
        if (
          routing.phase !== "negotiating" ||
          !routing.invited.some(({ id, hasOffer }) => id === speaker.id && !hasOffer)
        )
          continue
        await saveRouting(tx, {
          ...routing,
          invited: routing.invited.map((one) => (one.id === speaker.id ? { ...one, hasOffer: true } : one)),
        })
        offers.push({
          message: viewMessage(roster, await loadMessage(tx, routing.message)),
          score: scoreOf(routing, speaker.id),
          closesAt: isoTime((await dueTimeOf(tx, timerOf(routing))) ?? tx.now),
        })
      }
      return offers.length > 0 || wait.isOver ? { offers } : wait.park(speaker.id, { for: "offer", reader })
    },
    // An offer that is lost with its connection only leaves the router's own score standing.
    repeat: { keep: () => undefined },
  },

  stopOffers: {
    async run(call, { reader = UNNAMED }) {
      const { speaker, waits } = call
      const negotiates = subscriptionsOf(call, speaker.id).some((other) => other !== reader)
      waits.dismiss(speaker.id, reader)
      await setNegotiates(call, speaker.id, negotiates)
      return { negotiates }
    },
    skipsPresence: true,
  },
}

export async function closeWindow(change: WriteContext, routing: StoredRouting): Promise<StoredRouting> {
  // One that has gone without a word must not hold up the next post too.
  for (const { id, hasOffer } of routing.invited)
    if (!hasOffer && subscriptionsOf(change, id).length === 0) await setNegotiates(change, id, false)
  return decideNow(change, routing, "the window closed")
}

/** Ends the wait for bids or a model, with what is known. `chosen` is the model's choice. */
export async function decideNow(
  change: WriteContext,
  given: StoredRouting,
  why: string,
  chosen?: Pick<StoredRouting, "mode" | "responders" | "confidence" | "reason">,
): Promise<StoredRouting> {
  const { tx, roster } = change
  for (const earlier of [...(await ongoingRoutings(tx)).values()]) {
    const isInTheWay = isUndecided(earlier) && earlier.author === given.author && earlier.message < given.message
    if (isInTheWay) await decideNow(change, earlier, "a later post was decided, and must not overtake it")
  }
  const routing = withStep(given, tx.now, `${why.charAt(0).toUpperCase()}${why.slice(1)}.`)
  const choice = chosen ?? (routing.claims.length > 0 ? resolveBids(change, routing) : routing)
  const responders = choice.responders.filter((id) => !roster.get(id).retired)
  if (responders.length === 0) return passOnOrGiveUp(change, { ...routing, responders }, undefined, "nobody claimed it")

  const claimed = responders.filter((id) =>
    routing.claims.some(({ from, action }) => from === id && action !== "defer"),
  )
  const wrong = routing.standings.map(({ id }) => id).filter((id) => hasDeferred(routing, id))
  if (claimed.length + wrong.length > 0)
    await teach(change, await loadMessage(tx, routing.message), { right: claimed, wrong, source: "claim" })
  const { confidence, reason } = choice
  const stands = !chosen && given.phase === "consulting" ? `; ${why}` : ""
  return sendTo(change, routing, {
    mode: responders.length > 1 ? choice.mode : "solo",
    responders,
    confidence,
    reason: reason + stands,
  })
}

/** A contender that says nothing keeps the router's score. One that defers to a colleague lends it its own. */
function resolveBids(
  context: Context,
  routing: StoredRouting,
): Pick<StoredRouting, "mode" | "responders" | "confidence" | "reason"> {
  const latest = new Map(routing.claims.map((claim) => [claim.from, claim]))
  const bids = routing.standings.flatMap(({ id, score, scope }): Bid[] => {
    const own = latest.get(id)
    if (own?.action === "defer") return []
    if (own)
      return [
        { id, score: own.confidence ?? score, scope: scopeOf(own.scope ?? ""), isWilling: own.action === "synthesize" },
      ]
    const lent = [...latest.values()]
      .filter(({ action, to }) => action === "defer" && to === id)
      .map(({ from }) => scoreOf(routing, from))
    const isIn = lent.length > 0 || routing.contenders.includes(id) || routing.responders.includes(id)
    return isIn ? [{ id, score: Math.max(score, ...lent), scope, isWilling: routing.mode === "synthesis" }] : []
  })
  const { mode, responders } = resolve(bids)
  const describe = (id: number) => {
    const [{ name }, claim] = [context.roster.get(id), latest.get(id)]
    if (!claim)
      return `${name} ${routing.standings.find((one) => one.id === id)?.evidence[0] ?? "is the best that is left"}`
    return `${name} ${claim.action === "claim" ? "claimed it" : "offered a synthesis"} at ${claim.confidence}${claim.scope ? `, for ${JSON.stringify(claim.scope)}` : ""}`
  }
  return {
    mode,
    responders,
    confidence: bids.find(({ id }) => id === responders[0])?.score ?? 0,
    reason: responders.map(describe).join("; "),
  }
}
