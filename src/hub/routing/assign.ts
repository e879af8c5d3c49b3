import { routeConsulting, routeDecided, routeOffered } from "../../contract/events/routing.js"
import { isInterim } from "../../contract/kinds.js"
import { standInFor } from "../character/stand-ins.js"
import { rescheduleDeadline } from "../mail/deadlines.js"
import type { StoredDelivery } from "../mail/deliveries.js"
import { deliveriesOf } from "../mail/deliveries.js"
import type { Draft, Recorded } from "../mail/draft.js"
import type { StoredMessage } from "../mail/messages.js"
import { loadMessage } from "../mail/messages.js"
import { addRecipient } from "../mail/readdress.js"
import { escalate, timeOutRequest } from "../mail/requests.js"
import { query } from "../store/query.js"
import { dueTimeOf, setTimer } from "../store/timers.js"
import type { Context, WriteContext } from "../team/context.js"
import { presenceOf } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import { teach } from "./learning.js"
import type { StoredRouting } from "./routings.js"
import { findRouting, hasDeferred, isUndecided, outcomeOf, saveRouting, timerOf, withStep } from "./routings.js"
import { describeChoice, listNames, roleOf } from "./wording.js"

// Carrying a routing from one phase to the next: sending the post to its responders, and passing it on.

const countPassedOver = query(({ db, team, each }, p: { members: readonly number[] }) =>
  db
    .insertInto("passed_over")
    .columns(["team", "member", "posts"])
    .expression(
      db
        .selectFrom("members")
        .select((eb) => ["team", "id", eb.lit(1).as("posts")])
        .where("team", "=", team)
        .where("id", "in", each(p.members)),
    )
    .onConflict((conflict) =>
      conflict.columns(["team", "member"]).doUpdateSet((eb) => ({ posts: eb("passed_over.posts", "+", 1) })),
    ),
)

/** Who is sent the post at once. The second of a synthesis waits for the draft. */
export function firstInLine({ mode, responders }: StoredRouting): readonly number[] {
  return mode === "synthesis" ? responders.slice(0, 1) : responders
}

/** For a post that has just been recorded, with its first responders unless it is undecided. */
export async function beginRouting(change: WriteContext, routing: StoredRouting): Promise<StoredRouting> {
  const { tx, roster, settings } = change
  const post = await loadMessage(tx, routing.message)
  if (!isUndecided(routing)) return afterSending(change, post, routing)
  const { model, window } = settings.router
  const isConsulting = routing.phase === "consulting" && model !== undefined
  if (isConsulting) tx.emit(routeConsulting, { message: post }, { model: model.name })
  else tx.emit(routeOffered, { message: post }, { to: routing.invited.map(({ id }) => roster.get(id).name) })
  for (const { id } of routing.invited) tx.toNotify.add(id)
  await setTimer(tx, timerOf(routing), tx.now + (isConsulting ? model.timeout : window))
  return saveRouting(tx, routing)
}

/** Sends the post to those of the new responders who haven't got it, and records the choice. */
export async function sendTo(
  change: WriteContext,
  routing: StoredRouting,
  choice: Partial<StoredRouting> & Pick<StoredRouting, "mode" | "responders" | "reason">,
): Promise<StoredRouting> {
  const { tx, roster } = change
  const post = await loadMessage(tx, routing.message)
  const chosen = withStep(
    { ...routing, isByName: false, ...choice },
    tx.now,
    `${describeChoice(change, choice)}: ${choice.reason}.`,
  )
  // The second of a synthesis is still a responder while it is excused to wait for the draft.
  const excused = (await deliveriesOf(tx, post.seq)).filter(({ copied }) => copied).map(({ recipient }) => recipient)
  const haveIt = routing.responders.filter((id) => routing.tried.includes(id) && !excused.includes(id))
  for (const id of firstInLine(chosen).filter((one) => !haveIt.includes(one))) {
    await addRecipient(change, post, {
      member: roster.get(id),
      mode: chosen.delivery,
      copied: false,
      note: roleOf(change, chosen, id),
    })
  }
  if (post.request_state === "open") await rescheduleDeadline(change, { message: post.seq, asker: post.sender })
  return afterSending(change, await loadMessage(tx, post.seq), chosen)
}

async function afterSending(change: WriteContext, post: StoredMessage, routing: StoredRouting): Promise<StoredRouting> {
  const { tx, roster, settings } = change
  const { mode, responders, delivery, tried } = routing
  tx.emit(routeDecided, { message: post }, { mode, responders: responders.map((id) => roster.get(id).name) })
  if (tried.length === 0) await tx.run(countPassedOver, { members: outcomeOf(routing).deferred })
  const sent = { ...routing, tried: [...new Set([...tried, ...firstInLine(routing)])] }
  if (mode !== "synthesis" || delivery !== "wake") return watchForSilence(change, post, sent)
  await setTimer(tx, timerOf(routing), Math.min(tx.now + settings.router.draft, halfwayTo(post, tx.now)), {
    wakingTime: true,
  })
  return saveRouting(tx, { ...sent, phase: "drafting" })
}

/** So that whoever is next still has time to answer. */
function halfwayTo({ deadline }: StoredMessage, now: number): number {
  return deadline === null ? Number.POSITIVE_INFINITY : Math.ceil((now + deadline) / 2)
}

/** A question waits for a responder that is away for half its time. Handing it over starts the shorter clock. */
async function watchForSilence(
  { tx, settings }: WriteContext,
  post: StoredMessage,
  routing: StoredRouting,
): Promise<StoredRouting> {
  if (post.request_state !== "open" || routing.isByName || routing.delivery !== "wake")
    return saveRouting(tx, { ...routing, phase: "over" })
  const due = post.deadline === null ? tx.now + settings.timing.reply / 2 : halfwayTo(post, tx.now)
  await setTimer(tx, timerOf(routing), Math.ceil(due), { wakingTime: post.given_deadline === null })
  return saveRouting(tx, { ...routing, phase: "answering" })
}

export async function noteHandedOver(
  { tx, settings }: WriteContext,
  routing: StoredRouting,
  reader: number,
): Promise<void> {
  if (routing.phase !== "answering" || !routing.responders.includes(reader)) return
  const due = tx.now + settings.router.silence
  if (due < ((await dueTimeOf(tx, timerOf(routing))) ?? 0))
    await setTimer(tx, timerOf(routing), due, { wakingTime: true })
}

/** The second of a synthesis gets the post, and the draft if there is one. */
export async function bringInBuilder(
  change: WriteContext,
  routing: StoredRouting,
  draft: StoredMessage | null,
): Promise<StoredRouting> {
  const { tx, roster } = change
  const post = await loadMessage(tx, routing.message)
  const [drafter, builder] = routing.responders.map((id) => roster.get(id))
  if (!drafter || !builder || builder.retired) return watchForSilence(change, post, routing)
  const isDeclined = draft?.kind === "rejection"
  const note =
    draft && !isDeclined
      ? `You build on ${drafter.name}'s draft ${draft.id}, and reply to this post.`
      : `You answer this alone: ${drafter.name}${isDeclined ? " declined" : "'s draft didn't come in time"}.`
  await addRecipient(change, post, { member: builder, mode: routing.delivery, copied: false, note })
  const hasDraft = draft && (await deliveriesOf(tx, draft.seq)).some(({ recipient }) => recipient === builder.id)
  if (draft && !hasDraft) await addRecipient(change, draft, { member: builder, mode: "quiet", copied: true })
  const step =
    draft && !isDeclined
      ? `${builder.name} was sent ${drafter.name}'s draft.`
      : `No draft came from ${drafter.name}${isDeclined ? "" : " in time"}, so ${builder.name} goes on alone.`
  return watchForSilence(
    change,
    post,
    withStep({ ...routing, tried: [...new Set([...routing.tried, builder.id])] }, tx.now, step),
  )
}

/** Who is next, of those that haven't had it. `from` may be limited in whom it passes work to. */
export function nextInLine(
  context: Context,
  routing: StoredRouting,
  from: Teammate | undefined,
  { mustBeThere }: { mustBeThere: boolean },
): Teammate | undefined {
  const { roster } = context
  const isThere = (member: Teammate) =>
    !member.paused && !member.rest && presenceOf(context, member).state !== "offline"
  const untried = routing.standings
    .map(({ id }) => roster.get(id))
    .filter(
      (member) =>
        !member.retired &&
        ![...routing.tried, ...routing.responders].includes(member.id) &&
        !hasDeferred(routing, member.id),
    )
    .filter((member) => !from || mayPassTo(context, from, member))
  return untried.find((member) => (mustBeThere ? isThere(member) : !standInFor(context, member)))
}

export function mayPassTo({ roster }: Context, { expertise }: Teammate, to: Teammate): boolean {
  return expertise.passesTo.length === 0 || expertise.passesTo.some((name) => roster.nameIncludes(name, to))
}

export async function passOnIfSilent(change: WriteContext, routing: StoredRouting): Promise<unknown> {
  const { tx, roster, sessions, settings } = change
  const post = await loadMessage(tx, routing.message)
  if (post.request_state !== "open") return saveRouting(tx, { ...routing, phase: "over" })
  const deliveries = await deliveriesOf(tx, post.seq)
  const isAtWorkOnIt = ({ recipient, attempts, isUntouched }: StoredDelivery) =>
    routing.responders.includes(recipient) &&
    attempts > 0 &&
    !isUntouched &&
    (sessions.of(recipient)?.state === "working" || Boolean(roster.get(recipient).hosting?.turn))
  // A pause holds the deadline, and this with it.
  if (post.deadline === null || deliveries.some(isAtWorkOnIt))
    return setTimer(tx, timerOf(routing), tx.now + settings.router.silence, { canWait: true })

  const silent = listNames(change, routing.responders)
  const hasTries = routing.tried.length < settings.router.tries
  const next = hasTries && nextInLine(change, routing, roster.get(routing.responders[0] ?? 0), { mustBeThere: true })
  // The silent keep it, and may still answer.
  if (next)
    return sendTo(change, routing, {
      mode: "solo",
      responders: [next.id],
      confidence: scoreOf(routing, next.id),
      reason: `no answer has come from ${silent}, and ${next.name} is next`,
    })
  return saveRouting(
    tx,
    withStep(
      { ...routing, phase: "over" },
      tx.now,
      `No answer has come from ${silent}, and ${hasTries ? "nobody else is there" : "router.tries allows no more"}. The human is told at its deadline.`,
    ),
  )
}

export function scoreOf({ standings }: StoredRouting, member: number): number {
  return standings.find(({ id }) => id === member)?.score ?? 0
}

/** For when no responder is left. */
export async function passOnOrGiveUp(
  change: WriteContext,
  routing: StoredRouting,
  from: Teammate | undefined,
  why: string,
): Promise<StoredRouting> {
  const { tx, roster, settings } = change
  const next = routing.tried.length < settings.router.tries && nextInLine(change, routing, from, { mustBeThere: false })
  if (next)
    return sendTo(change, routing, {
      mode: "solo",
      responders: [next.id],
      confidence: scoreOf(routing, next.id),
      reason: `${why}, and ${next.name} is next`,
    })

  const post = await loadMessage(tx, routing.message)
  const deferrers = listNames(
    change,
    routing.standings.map(({ id }) => id).filter((id) => hasDeferred(routing, id)),
  )
  const reason = `${deferrers ? `${deferrers} deferred` : why}, and nobody else could be asked`
  const advice = `earshot route override ${post.id} NAME chooses someone`
  if (post.request_state === "open") await timeOutRequest(change, post.seq, `${reason}; ${advice}`)
  else if (post.request_state === null)
    await escalate(
      change,
      post,
      `Nobody has taken ${roster.get(post.sender).name}'s post ${post.id}: ${reason}; ${advice}.`,
    )
  tx.emit(routeDecided, { message: post }, { mode: "solo", responders: [] })
  return saveRouting(
    tx,
    withStep(
      { ...routing, phase: "over", mode: "solo", responders: [], confidence: 0, reason },
      tx.now,
      `The human was told: ${reason}.`,
    ),
  )
}

/** What a reply in the room means for the post that it replies to. */
export async function followReply(
  change: WriteContext,
  { original, sender, kind, content }: Draft,
  reply: Recorded,
): Promise<void> {
  const { tx } = change
  const routing = original && !sender.human && (await findRouting(tx, original.message.seq))
  if (!original || !routing || routing.author === sender.id || routing.answered.includes(sender.id)) return
  if (isInterim(kind, content)) {
    // It is on it, so the post isn't passed on. The deadline still holds.
    if (routing.phase === "answering" && routing.responders.includes(sender.id))
      await saveRouting(tx, { ...routing, phase: "over" })
    return
  }

  const answered = [...routing.answered, sender.id]
  const noted = withStep({ ...routing, answered }, tx.now, `${sender.name} answered, in ${reply.id}.`)
  if (kind !== "rejection")
    await teach(change, original.message, {
      right: routing.mode === "solo" ? [sender.id] : answered,
      wrong: [],
      source: "answer",
    })
  if (routing.phase === "drafting" && routing.responders[0] === sender.id)
    await bringInBuilder(change, noted, await loadMessage(tx, reply.seq))
  else if (isUndecided(routing))
    await saveRouting(tx, {
      ...noted,
      phase: "over",
      mode: "solo",
      responders: [sender.id],
      reason: `${sender.name} answered before anyone was chosen`,
    })
  else
    await saveRouting(tx, kind === "rejection" && routing.phase === "answering" ? noted : { ...noted, phase: "over" })
}
