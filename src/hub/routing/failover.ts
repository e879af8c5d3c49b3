import { routeDecided } from "../../contract/events/routing.js"
import { standInFor } from "../character/stand-ins.js"
import { deliveriesOf, type StoredDelivery } from "../mail/deliveries.js"
import { loadMessage, type StoredMessage } from "../mail/messages.js"
import { unassignRecipient } from "../mail/readdress.js"
import { escalate, timeOutRequest } from "../mail/requests.js"
import { dueTimeOf, setTimer } from "../store/timers.js"
import { isUnableToAct } from "../team/ability.js"
import type { Context, WriteContext } from "../team/context.js"
import { presenceOf } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import { assign } from "./assign.js"
import { assignAll } from "./router/outcome.js"
import { deferrersOf, hasDeferred, type StoredRouting, saveRouting, scoreOf, timerOf } from "./routings.js"
import { listNames } from "./wording.js"

// When a responder stays silent, defers or leaves, the post goes to the next candidate, up to `router.tries` agents.
// After that the human is told, so that no post is dropped in silence.

export function mayPassTo({ roster }: Context, { expertise }: Teammate, to: Teammate): boolean {
  return expertise.passesTo.length === 0 || expertise.passesTo.some((name) => roster.nameIncludes(name, to))
}

/** The best candidate that can act, that has not had the post, that `from` may pass work to, and that `isAvailable`. */
export function nextCandidate(
  context: Context,
  routing: StoredRouting,
  from: Teammate | undefined,
  isAvailable = (member: Teammate) => !standInFor(context, member),
): Teammate | undefined {
  return routing.standings
    .filter(({ id }) => !routing.tried.includes(id) && !routing.responders.includes(id) && !hasDeferred(routing, id))
    .map(({ id }) => context.roster.get(id))
    .filter((member) => !member.retired && !isUnableToAct(context, member))
    .find((member) => (!from || mayPassTo(context, from, member)) && isAvailable(member))
}

function passOn(context: WriteContext, routing: StoredRouting, { id, name }: Teammate, why: string) {
  const reason = `${why}, and ${name} is next`
  return assign(context, routing, { ...assignAll([id]), confidence: scoreOf(routing, id), reason })
}

/** Once a responder has been handed the post, it has at most `router.silence` to answer. */
export async function startSilenceTimer({ tx, settings }: WriteContext, routing: StoredRouting, reader: number) {
  if (routing.phase !== "answering" || !routing.responders.includes(reader)) return
  const due = tx.now + settings.router.silence
  if (due < ((await dueTimeOf(tx, timerOf(routing))) ?? 0))
    await setTimer(tx, timerOf(routing), due, { wakingTime: true })
}

/** Runs when the timer of the `answering` phase fires. Earlier responders keep the post and may still answer. */
export async function passOnIfSilent(context: WriteContext, routing: StoredRouting): Promise<unknown> {
  const { tx, roster, sessions, settings } = context
  const post = await loadMessage(tx, routing.message)
  if (post.request_state !== "open") return saveRouting(tx, { ...routing, phase: "over" })
  const isWorkingOnPost = ({ recipient, attempts, isUntouched }: StoredDelivery) =>
    routing.responders.includes(recipient) &&
    attempts > 0 &&
    !isUntouched &&
    (sessions.of(recipient)?.state === "working" || Boolean(roster.get(recipient).turns.open))
  // While the deadline is paused or a responder is in its turn, do not pass the post on, and check again later.
  if (post.deadline === null || (await deliveriesOf(tx, post.seq)).some(isWorkingOnPost))
    return setTimer(tx, timerOf(routing), tx.now + settings.router.silence, { canWait: true })

  const silent = listNames(context, routing.responders)
  const hasTries = routing.tried.length < settings.router.tries
  const isPresent = (one: Teammate) => !one.paused && !one.rest && presenceOf(context, one).state !== "offline"
  const next = hasTries && nextCandidate(context, routing, roster.get(routing.responders[0] ?? 0), isPresent)
  if (next) return passOn(context, routing, next, `no answer has come from ${silent}`)
  const why = hasTries ? "nobody else is there" : "router.tries allows no more"
  const step = `No answer has come from ${silent}, and ${why}. The human is told at its deadline.`
  return saveRouting(tx, { ...routing, phase: "over" }, step)
}

/** Takes the post from a member that has deferred it or left the team. `to` is the colleague that it deferred to. */
export async function removeResponder(
  context: WriteContext,
  post: StoredMessage,
  routing: StoredRouting,
  member: Teammate,
  to: Teammate | undefined,
  why: string,
): Promise<StoredRouting> {
  await unassignRecipient(context, post, member.id)
  const remaining = routing.responders.filter((id) => id !== member.id)
  if (!to && (!routing.responders.includes(member.id) || post.request_state === "answered")) {
    const mode = remaining.length > 1 ? routing.mode : "solo"
    return saveRouting(context.tx, { ...routing, mode, responders: remaining }, `${why}.`)
  }
  const responders = to ? [...new Set([...remaining, to.id])] : remaining
  if (responders.length === 0) return passOnOrEscalate(context, { ...routing, responders }, member, why)
  const reason = to ? `${why} to ${to.name}` : why
  return assign(context, routing, { ...assignAll(responders), confidence: scoreOf(routing, responders[0]), reason })
}

/** For a routing that has no responder left. */
export async function passOnOrEscalate(
  context: WriteContext,
  routing: StoredRouting,
  from: Teammate | undefined,
  why: string,
): Promise<StoredRouting> {
  const { tx, roster, settings } = context
  const next = routing.tried.length < settings.router.tries && nextCandidate(context, routing, from)
  if (next) return passOn(context, routing, next, why)

  const post = await loadMessage(tx, routing.message)
  const deferrers = listNames(context, deferrersOf(routing))
  const reason = `${deferrers ? `${deferrers} deferred` : why}, and nobody else could be asked`
  const advice = `${reason}; earshot route override ${post.id} NAME chooses someone`
  if (post.request_state === "open") await timeOutRequest(context, post.seq, advice)
  else if (post.request_state === null)
    await escalate(context, post, `Nobody has taken ${roster.get(post.sender).name}'s post ${post.id}: ${advice}.`)
  tx.emit(routeDecided, { message: post }, { mode: "solo", responders: [] })
  const step = `The human was told: ${reason}.`
  return saveRouting(tx, { ...routing, ...assignAll([]), phase: "over", confidence: 0, reason }, step)
}
