import type { routingOperations } from "../../contract/operations/routing.js"
import { isoTime } from "../../core/clock.js"
import { loadMessage, viewMessage } from "../mail/messages.js"
import { dueTimeOf } from "../store/timers.js"
import type { Context, Handlers, WriteContext } from "../team/context.js"
import { presenceOf } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import { assign } from "./assign.js"
import { passOnOrEscalate } from "./failover.js"
import { recordLesson } from "./learning.js"
import { type Bid, parseScope, resolveBids } from "./router/outcome.js"
import {
  type Choice,
  deferrersOf,
  isUndecided,
  listOngoing,
  type StoredRouting,
  saveRouting,
  scoreOf,
  standingOf,
  timerOf,
  withStep,
} from "./routings.js"

// If several candidates score alike, those that subscribe to offers may bid on the post for `router.window`.
// An offer is not mail, so no model is woken to bid.

export function canNegotiate(context: Context, member: Teammate): boolean {
  return member.expertise.negotiates && !member.paused && presenceOf(context, member).state !== "offline"
}

/** The readers through which a member is waiting for offers right now. */
function offerReaders({ waits }: Context, member: number): string[] {
  return waits.reasonsOf(member).flatMap((reason) => (reason.for === "offer" ? [reason.reader] : []))
}

async function setNegotiates({ tx, roster }: WriteContext, id: number, negotiates: boolean): Promise<void> {
  const member = roster.get(id)
  if (member.expertise.negotiates !== negotiates)
    await roster.save(tx, { ...member, expertise: { ...member.expertise, negotiates } })
}

export const offerHandlers = {
  offers: {
    async run(call, { reader = "" }) {
      const { tx, roster, speaker, wait } = call
      if (wait.isDismissed) return { offers: [] }
      await setNegotiates(call, speaker.id, true)
      const offers = []
      for (const routing of await listOngoing(tx)) {
        const isNew = routing.invited.some(({ id, hasOffer }) => id === speaker.id && !hasOffer)
        if (routing.phase !== "negotiating" || !isNew) continue
        const invited = routing.invited.map((one) => (one.id === speaker.id ? { ...one, hasOffer: true } : one))
        await saveRouting(tx, { ...routing, invited })
        offers.push({
          message: viewMessage(roster, await loadMessage(tx, routing.message)),
          score: scoreOf(routing, speaker.id),
          closesAt: isoTime((await dueTimeOf(tx, timerOf(routing))) ?? tx.now),
        })
      }
      return offers.length > 0 || wait.isOver ? { offers } : wait.park(speaker.id, { for: "offer", reader })
    },
    // No result is kept for a repeat: if an offer is lost with its connection, the router's own score stands.
    repeat: { keep: () => undefined },
  },

  stopOffers: {
    async run(call, { reader = "" }) {
      const { speaker, waits } = call
      const negotiates = offerReaders(call, speaker.id).some((other) => other !== reader)
      waits.dismiss(speaker.id, reader)
      await setNegotiates(call, speaker.id, negotiates)
      return { negotiates }
    },
    skipsPresence: true,
  },
} satisfies Partial<Handlers<typeof routingOperations>>

export async function closeWindow(context: WriteContext, routing: StoredRouting): Promise<StoredRouting> {
  // An agent that never fetched its offer has gone. It is unsubscribed, so that it doesn't delay the next post too.
  for (const { id, hasOffer } of routing.invited)
    if (!hasOffer && offerReaders(context, id).length === 0) await setNegotiates(context, id, false)
  return decideNow(context, routing, "the window closed")
}

/** Ends an undecided phase. The model's choice comes first, then the bids, then the router's own choice. */
export async function decideNow(
  context: WriteContext,
  undecided: StoredRouting,
  why: string,
  modelChoice?: Choice,
): Promise<StoredRouting> {
  const { tx, roster } = context
  for (const other of await listOngoing(tx)) {
    const isEarlier = isUndecided(other) && other.author === undecided.author && other.message < undecided.message
    if (isEarlier) await decideNow(context, other, "a later post was decided, and must not overtake it")
  }
  const routing = withStep(undecided, tx.now, `${why.charAt(0).toUpperCase()}${why.slice(1)}.`)
  const choice = modelChoice ?? (routing.claims.length > 0 ? chooseByBids(context, routing) : routing)
  const responders = choice.responders.filter((id) => !roster.get(id).retired)
  if (responders.length === 0)
    return passOnOrEscalate(context, { ...routing, responders }, undefined, "nobody claimed it")

  const right = responders.filter((id) => routing.claims.some(({ from, action }) => from === id && action !== "defer"))
  const wrong = deferrersOf(routing)
  if (right.length + wrong.length > 0)
    await recordLesson(context, await loadMessage(tx, routing.message), { right, wrong, source: "claim" })
  const mode = responders.length > 1 ? choice.mode : "solo"
  const reason = !modelChoice && routing.phase === "consulting" ? `${choice.reason}; ${why}` : choice.reason
  return assign(context, routing, { mode, responders, confidence: choice.confidence, reason })
}

/** A contender that has not bid keeps the router's score. One that defers to a colleague lends its score to it. */
function chooseByBids({ roster }: Context, routing: StoredRouting): Choice {
  const latest = new Map(routing.claims.map((claim) => [claim.from, claim]))
  const bids = routing.standings.flatMap(({ id, score, scope }): Bid[] => {
    const claim = latest.get(id)
    if (claim?.action === "defer") return []
    if (claim) {
      const wantsSynthesis = claim.action === "synthesize"
      return [{ id, score: claim.confidence ?? score, scope: parseScope(claim.scope ?? ""), wantsSynthesis }]
    }
    const lent = [...latest.values()]
      .filter(({ action, to }) => action === "defer" && to === id)
      .map(({ from }) => scoreOf(routing, from))
    if (lent.length === 0 && !routing.contenders.includes(id) && !routing.responders.includes(id)) return []
    return [{ id, score: Math.max(score, ...lent), scope, wantsSynthesis: routing.mode === "synthesis" }]
  })
  const { mode, responders } = resolveBids(bids)
  const reasons = responders.map((id) => {
    const [{ name }, claim] = [roster.get(id), latest.get(id)]
    if (!claim) return `${name} ${standingOf(routing, id)?.evidence[0] ?? "is the best that is left"}`
    const scope = claim.scope ? `, for ${JSON.stringify(claim.scope)}` : ""
    return `${name} ${claim.action === "claim" ? "claimed it" : "offered a synthesis"} at ${claim.confidence}${scope}`
  })
  const confidence = bids.find(({ id }) => id === responders[0])?.score ?? 0
  return { mode, responders, confidence, reason: reasons.join("; ") }
}
