import { routeClaimed, routeOverridden } from "../../contract/events/routing.js"
import type { routingOperations } from "../../contract/operations/routing.js"
import type { Explanation } from "../../contract/routing.js"
import { EarshotError } from "../../core/errors.js"
import { listed } from "../../core/text.js"
import { startDeadline } from "../mail/deadlines.js"
import { deliveriesOf } from "../mail/deliveries.js"
import type { StoredMessage } from "../mail/messages.js"
import { givenDeadlineOf, requireMessage } from "../mail/messages.js"
import { sendNotice } from "../mail/notices.js"
import { unassignRecipient } from "../mail/readdress.js"
import { isUnanswered, setRequestState } from "../mail/requests.js"
import { clearEscalation } from "../mail/withdraw.js"
import type { Call, Handlers, WriteCall, WriteContext } from "../team/context.js"
import { requireInRoom } from "../team/rooms.js"
import type { Teammate } from "../team/teammate.js"
import { mayPassTo, nextInLine, passOnOrGiveUp, scoreOf, sendTo } from "./assign.js"
import { teach } from "./learning.js"
import { decideNow } from "./negotiation.js"
import type { Claim, StoredRouting } from "./routings.js"
import { explain, findRouting, hasDeferred, isUndecided, saveRouting, withStep } from "./routings.js"
import { listNames } from "./wording.js"

// What an agent or a human can say about a routing: a bid while it is undecided, and a counter afterwards.

const USUAL_CONFIDENCE = 0.9
const MOST_CLAIMS = 100

type Counters = "explainRoute" | "claimRoute" | "deferRoute" | "synthesizeRoute" | "overrideRoute"

export const counterHandlers: Pick<Handlers<typeof routingOperations>, Counters> = {
  explainRoute: {
    async run(call, { id }) {
      const { post, routing } = await requireRouting(call, id)
      return isUndecided(routing) && !call.wait.isOver
        ? call.wait.park(call.speaker.id, { for: "event" })
        : explain(call, post, routing)
    },
  },
  claimRoute: {
    run: (call, { id, confidence = USUAL_CONFIDENCE, scope }) =>
      speakUp(call, id, { action: "claim", confidence, scope }, claim),
  },
  deferRoute: { run: (call, { id, to }) => speakUp(call, id, { action: "defer", to }, defer) },
  synthesizeRoute: {
    run: (call, { id, confidence = USUAL_CONFIDENCE, scope, to }) =>
      speakUp(call, id, { action: "synthesize", confidence, scope, to }, synthesize),
  },
  overrideRoute: {
    async run(call, { id, to }) {
      const { post, routing } = await requireRouting(call, id)
      refuseIfWithdrawn(post)
      const chosen = [...new Set(to.map((name) => requireResponder(call, post, name).id))]
      if (chosen.length === 0) throw new EarshotError("invalid_input", "say who should answer it.")
      return explain(call, post, await override(call, post, routing, chosen))
    },
  },
}

async function requireRouting(call: Call, id: string): Promise<{ post: StoredMessage; routing: StoredRouting }> {
  const post = await requireMessage(call, id)
  const routing = await findRouting(call.tx, post.seq)
  if (routing) return { post, routing }
  const why =
    post.room === null ? "it was not posted in a room" : "only a human's posts, and an agent's questions and flags, are"
  throw new EarshotError("not_found", `${id} was not routed: ${why}.`)
}

function refuseIfWithdrawn({ id, withdrawn }: StoredMessage): void {
  if (withdrawn) throw new EarshotError("withdrawn", `${id} was withdrawn.`)
}

function requireResponder({ roster }: Call, post: StoredMessage, name: string): Teammate {
  const [member, room] = [roster.requireActive(name), roster.roomWithId(post.room)]
  if (member.human)
    throw new EarshotError("invalid_input", `${member.name} is a human, and posts are routed to agents.`)
  if (member.id === post.sender)
    throw new EarshotError("invalid_input", `${member.name} wrote ${post.id}, and can't answer it.`)
  if (room) requireInRoom(room, member)
  return member
}

interface Word {
  action: Claim["action"]
  confidence?: number
  scope?: string
  to?: string
}

type Counter = (
  call: WriteCall,
  post: StoredMessage,
  routing: StoredRouting,
  to: Teammate | undefined,
) => Promise<StoredRouting>

async function speakUp(
  call: WriteCall,
  id: string,
  { action, confidence, scope, to: name }: Word,
  counter: Counter,
): Promise<Explanation> {
  const { tx, speaker } = call
  const { post, routing: found } = await requireRouting(call, id)
  refuseIfWithdrawn(post)
  const isCandidate = (member: Teammate) =>
    found.standings.some((one) => one.id === member.id) || found.responders.includes(member.id)
  if (!isCandidate(speaker)) {
    throw new EarshotError(
      "forbidden",
      `${speaker.name} is not among those who could answer ${id}.`,
      speaker.human ? `earshot route override ${id} NAME chooses someone.` : undefined,
    )
  }
  const to = name === undefined ? undefined : requireResponder(call, post, name)
  if (to && (to.id === speaker.id || !isCandidate(to) || hasDeferred(found, to.id))) {
    throw new EarshotError(
      "conflict",
      `${id} can't be passed to ${to.name}, who ${hasDeferred(found, to.id) ? "has deferred it" : "is not among its other candidates"}.`,
      "Name another, or nobody.",
    )
  }
  if (to && !mayPassTo(call, speaker, to))
    throw new EarshotError(
      "forbidden",
      `${speaker.name} passes work only to ${listed(speaker.expertise.passesTo, "or")}.`,
    )

  tx.emit(routeClaimed, { actor: speaker, message: post }, { action })
  const word = {
    from: speaker.id,
    action,
    confidence: confidence ?? null,
    scope: scope ?? null,
    to: to?.id ?? null,
    at: tx.now,
  }
  const routing = { ...found, claims: [...found.claims, word].slice(-MOST_CLAIMS) }
  if (!isUndecided(routing)) return explain(call, post, await counter(call, post, routing, to))
  const haveAllBid =
    routing.phase === "negotiating" &&
    routing.invited.every((one) => routing.claims.some(({ from }) => from === one.id))
  return explain(
    call,
    post,
    await (haveAllBid ? decideNow(call, routing, "all who were asked have bid") : saveRouting(tx, routing)),
  )
}

/** A responder says that it is on it. Another may take it over while no responder has seen it. */
const claim: Counter = async (call, post, routing) => {
  const { tx, speaker } = call
  const isResponder = routing.responders.includes(speaker.id)
  const haveSeenIt = (await deliveriesOf(tx, post.seq)).filter(
    ({ recipient, attempts, state }) => routing.responders.includes(recipient) && (attempts > 0 || state !== "queued"),
  )
  if (!isResponder && (haveSeenIt.length > 0 || routing.isByName || routing.answered.length > 0)) {
    throw new EarshotError(
      "conflict",
      `${post.id} is with ${listNames(call, routing.responders)}.`,
      "You can still reply in the room.",
    )
  }
  const isRepeat = routing.claims.slice(0, -1).some(({ from, action }) => from === speaker.id && action === "claim")
  if (!isRepeat) await teach(call, post, { right: [speaker.id], wrong: [], source: "claim" })
  if (isResponder)
    return saveRouting(
      tx,
      withStep(
        routing.phase === "answering" ? { ...routing, phase: "over" } : routing,
        tx.now,
        `${speaker.name} claimed it.`,
      ),
    )
  for (const id of routing.responders) await unassignRecipient(call, post, id)
  const confidence = routing.claims.at(-1)?.confidence ?? USUAL_CONFIDENCE
  return sendTo(call, routing, {
    mode: "solo",
    responders: [speaker.id],
    confidence,
    reason: `${speaker.name} claimed it before a responder had seen it`,
  })
}

const defer: Counter = async (call, post, routing, to) => {
  const { tx, speaker } = call
  const wasSentIt = routing.responders.includes(speaker.id) || routing.tried.includes(speaker.id)
  // A bid that comes after its window is kept, and changes nothing.
  if (!wasSentIt) return saveRouting(tx, routing)
  await teach(call, post, { right: to ? [to.id] : [], wrong: [speaker.id], source: "claim" })
  return removeResponder(call, post, routing, speaker, to, `${speaker.name} deferred`)
}

/** Also for a responder that has retired. */
export async function removeResponder(
  change: WriteContext,
  post: StoredMessage,
  routing: StoredRouting,
  member: Teammate,
  to: Teammate | undefined,
  why: string,
): Promise<StoredRouting> {
  await unassignRecipient(change, post, member.id)
  const left = routing.responders.filter((id) => id !== member.id)
  const responders = [...new Set([...left, ...(to ? [to.id] : [])])]
  const isSettled = !to && (!routing.responders.includes(member.id) || post.request_state === "answered")
  if (isSettled)
    return saveRouting(
      change.tx,
      withStep(
        { ...routing, responders: left, mode: left.length > 1 ? routing.mode : "solo" },
        change.tx.now,
        `${why}.`,
      ),
    )
  if (responders.length === 0) return passOnOrGiveUp(change, { ...routing, responders }, member, why)
  const mode = responders.length > 1 ? "parallel" : "solo"
  return sendTo(change, routing, {
    mode,
    responders,
    confidence: scoreOf(routing, responders[0] ?? 0),
    reason: to ? `${why} to ${to.name}` : why,
  })
}

const synthesize: Counter = async (call, post, routing, to) => {
  const { roster, speaker } = call
  if (!routing.responders.includes(speaker.id))
    throw new EarshotError(
      "conflict",
      `${post.id} is with ${listNames(call, routing.responders) || "nobody"}, and only a responder can ask for a synthesis.`,
      "You can still reply in the room.",
    )
  if (routing.answered.includes(speaker.id))
    throw new EarshotError(
      "conflict",
      `${speaker.name} has answered ${post.id} already.`,
      "Name a colleague in a further reply instead.",
    )
  const fellow = routing.responders.find((id) => id !== speaker.id)
  const partner =
    to ?? (fellow === undefined ? nextInLine(call, routing, speaker, { mustBeThere: false }) : roster.get(fellow))
  if (!partner)
    throw new EarshotError(
      "conflict",
      `nobody is left to build on ${speaker.name}'s draft.`,
      "Answer it alone, or defer it.",
    )
  // It gets the post again with the draft.
  if (!routing.answered.includes(partner.id)) await unassignRecipient(call, post, partner.id)
  return sendTo(call, routing, {
    mode: "synthesis",
    responders: [speaker.id, partner.id],
    reason: `${speaker.name} asked for a synthesis`,
  })
}

async function override(
  call: WriteCall,
  post: StoredMessage,
  routing: StoredRouting,
  chosen: readonly number[],
): Promise<StoredRouting> {
  const { tx, roster, speaker } = call
  tx.emit(routeOverridden, { actor: speaker, message: post }, { responders: chosen.map((id) => roster.get(id).name) })
  const former = [...new Set([...routing.responders, ...routing.tried])].filter((id) => !chosen.includes(id))
  const haveSeenIt: Teammate[] = []
  for (const id of former)
    if ((await unassignRecipient(call, post, id)) && !hasDeferred(routing, id)) haveSeenIt.push(roster.get(id))
  if (haveSeenIt.length > 0) {
    await sendNotice(call, {
      to: haveSeenIt,
      kind: "heads_up",
      about: post,
      text: `${speaker.name} has given ${post.id} to ${listNames(call, chosen)}, so you needn't answer it.`,
    })
  }
  await teach(call, post, { right: chosen, wrong: former, source: "override" })

  if (isUnanswered(post)) {
    await clearEscalation(call, post)
    await setRequestState(call, post, "open", { escalation: null })
    await startDeadline(call, post.seq, {
      asker: roster.get(post.sender),
      asked: chosen.map((id) => roster.get(id)),
      given: givenDeadlineOf(post, tx.now),
    })
  }
  const mode = chosen.length > 1 ? "parallel" : "solo"
  return sendTo(call, routing, {
    mode,
    responders: chosen,
    confidence: 1,
    isByName: true,
    delivery: "wake",
    reason: `${speaker.name} chose ${listNames(call, chosen)}`,
  })
}
