import { routeClaimed } from "../../contract/events/routing.js"
import { EarshotError } from "../../core/errors.js"
import { listed } from "../../core/text.js"
import { deliveriesOf } from "../mail/deliveries.js"
import type { StoredMessage } from "../mail/messages.js"
import { unassignRecipient } from "../mail/readdress.js"
import type { Call, WriteCall } from "../team/context.js"
import { requireInRoom } from "../team/rooms.js"
import type { Teammate } from "../team/teammate.js"
import { assign } from "./assign.js"
import { mayPassTo, nextCandidate, removeResponder } from "./failover.js"
import { recordLesson } from "./learning.js"
import { decideNow } from "./negotiation.js"
import { assignAll } from "./router/outcome.js"
import { type Claim, hasDeferred, isUndecided, type StoredRouting, saveRouting, standingOf } from "./routings.js"
import { listNames } from "./wording.js"

// An agent can claim a post, defer it, or ask for a synthesis. While the routing is undecided that is a bid, which
// negotiation.ts resolves. Afterwards it takes effect at once.

interface ClaimInput extends Pick<Claim, "action"> {
  confidence?: number
  scope?: string
  to?: string
}

type Action = (call: WriteCall, post: StoredMessage, routing: StoredRouting, to?: Teammate) => Promise<StoredRouting>

const DEFAULT_CONFIDENCE = 0.9
const MAX_CLAIMS = 100
const STILL_REPLY = "You can still reply in the room."

export async function submitClaim(
  call: WriteCall,
  post: StoredMessage,
  before: StoredRouting,
  { action, confidence = DEFAULT_CONFIDENCE, scope, to: name }: ClaimInput,
): Promise<StoredRouting> {
  const { tx, speaker } = call
  if (!isCandidate(before, speaker)) {
    const hint = speaker.human ? `earshot route override ${post.id} NAME chooses someone.` : undefined
    throw new EarshotError("forbidden", `${speaker.name} is not among those who could answer ${post.id}.`, hint)
  }
  const to = name === undefined ? undefined : requireColleague(call, post, before, name)
  tx.emit(routeClaimed, { actor: speaker, message: post }, { action })
  const details = { confidence: action === "defer" ? null : confidence, scope: scope ?? null, to: to?.id ?? null }
  const claims = [...before.claims, { from: speaker.id, action, ...details, at: tx.now }].slice(-MAX_CLAIMS)
  const routing = { ...before, claims }
  if (!isUndecided(routing)) return { claim, defer, synthesize }[action](call, post, routing, to)
  const haveAllBid = routing.invited.every(({ id }) => claims.some(({ from }) => from === id))
  if (routing.phase === "negotiating" && haveAllBid) return decideNow(call, routing, "all who were asked have bid")
  return saveRouting(tx, routing)
}

/** The member of that name, who must be an agent in the post's room, and not its author. */
export function requireResponder({ roster }: Call, post: StoredMessage, name: string): Teammate {
  const [member, room] = [roster.requireActive(name), roster.roomWithId(post.room)]
  if (member.human)
    throw new EarshotError("invalid_input", `${member.name} is a human, and posts are routed to agents.`)
  if (member.id === post.sender)
    throw new EarshotError("invalid_input", `${member.name} wrote ${post.id}, and can't answer it.`)
  if (room) requireInRoom(room, member)
  return member
}

function requireColleague(call: Call, post: StoredMessage, routing: StoredRouting, name: string): Teammate {
  const { speaker } = call
  const to = requireResponder(call, post, name)
  if (to.id === speaker.id || !isCandidate(routing, to) || hasDeferred(routing, to.id)) {
    const why = hasDeferred(routing, to.id) ? "has deferred it" : "is not among its other candidates"
    const hint = "Name another, or nobody."
    throw new EarshotError("conflict", `${post.id} can't be passed to ${to.name}, who ${why}.`, hint)
  }
  if (mayPassTo(call, speaker, to)) return to
  const allowed = listed(speaker.expertise.passesTo, "or")
  throw new EarshotError("forbidden", `${speaker.name} passes work only to ${allowed}.`)
}

/** An override can make a responder of an agent that the router never ranked. */
function isCandidate(routing: StoredRouting, { id }: Teammate): boolean {
  return standingOf(routing, id) !== undefined || routing.responders.includes(id)
}

/** A responder's claim stops the post from being passed on. Another agent's takes it over, unless it has been seen. */
const claim: Action = async (call, post, routing) => {
  const { tx, speaker } = call
  const { responders, claims } = routing
  const isResponder = responders.includes(speaker.id)
  const isSeen = (await deliveriesOf(tx, post.seq)).some(
    ({ recipient, attempts, state }) => responders.includes(recipient) && (attempts > 0 || state !== "queued"),
  )
  if (!isResponder && (isSeen || routing.isByName || routing.answered.length > 0))
    throw new EarshotError("conflict", `${post.id} is with ${listNames(call, responders)}.`, STILL_REPLY)
  const isRepeat = claims.slice(0, -1).some(({ from, action }) => from === speaker.id && action === "claim")
  if (!isRepeat) await recordLesson(call, post, { right: [speaker.id], wrong: [], source: "claim" })
  if (isResponder) {
    const phase = routing.phase === "answering" ? "over" : routing.phase
    return saveRouting(tx, { ...routing, phase }, `${speaker.name} claimed it.`)
  }
  for (const id of responders) await unassignRecipient(call, post, id)
  const confidence = claims.at(-1)?.confidence ?? DEFAULT_CONFIDENCE
  const reason = `${speaker.name} claimed it before a responder had seen it`
  return assign(call, routing, { ...assignAll([speaker.id]), confidence, reason })
}

const defer: Action = async (call, post, routing, to) => {
  const { tx, speaker } = call
  // From an agent that was never sent the post, this is a bid that came too late. It is only recorded.
  if (![...routing.responders, ...routing.tried].includes(speaker.id)) return saveRouting(tx, routing)
  await recordLesson(call, post, { right: to ? [to.id] : [], wrong: [speaker.id], source: "claim" })
  return removeResponder(call, post, routing, speaker, to, `${speaker.name} deferred`)
}

const synthesize: Action = async (call, post, routing, to) => {
  const { roster, speaker } = call
  const { responders, answered, confidence } = routing
  if (!responders.includes(speaker.id)) {
    const message = `${post.id} is with ${listNames(call, responders) || "nobody"}, and only a responder can ask for a synthesis.`
    throw new EarshotError("conflict", message, STILL_REPLY)
  }
  if (answered.includes(speaker.id)) {
    const hint = "Name a colleague in a further reply instead."
    throw new EarshotError("conflict", `${speaker.name} has answered ${post.id} already.`, hint)
  }
  const other = responders.find((id) => id !== speaker.id)
  const builder = to ?? (other === undefined ? nextCandidate(call, routing, speaker) : roster.get(other))
  if (!builder) {
    const hint = "Answer it alone, or defer it."
    throw new EarshotError("conflict", `nobody is left to build on ${speaker.name}'s draft.`, hint)
  }
  // The builder is sent the post again, together with the draft.
  if (!answered.includes(builder.id)) await unassignRecipient(call, post, builder.id)
  const reason = `${speaker.name} asked for a synthesis`
  return assign(call, routing, { mode: "synthesis", responders: [speaker.id, builder.id], confidence, reason })
}
