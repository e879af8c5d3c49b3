import { routeConsulting, routeDecided, routeOffered } from "../../contract/events/routing.js"
import { rescheduleDeadline } from "../mail/deadlines.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { loadMessage, type StoredMessage } from "../mail/messages.js"
import { addRecipient } from "../mail/readdress.js"
import { query } from "../store/query.js"
import { setTimer } from "../store/timers.js"
import type { WriteContext } from "../team/context.js"
import { type Choice, isUndecided, outcomeOf, type StoredRouting, saveRouting, timerOf, withStep } from "./routings.js"
import { describeChoice, describeRole, namesOf } from "./wording.js"

// Sends a post to its responders, and enters the phase that waits for them.

/** Counts, for the `wakes` report, a post that did not wake these members. */
const countPassedOver = query(({ selectFrom, db, each }, p: { members: readonly number[] }) =>
  db
    .insertInto("passed_over")
    .columns(["team", "member", "posts"])
    .expression(
      selectFrom("members")
        .select((eb) => ["team", "id", eb.lit(1).as("posts")])
        .where("id", "in", each(p.members)),
    )
    .onConflict((conflict) =>
      conflict.columns(["team", "member"]).doUpdateSet((eb) => ({ posts: eb("passed_over.posts", "+", 1) })),
    ),
)

/** The responders that are sent the post at once. In a synthesis, the second waits for the draft. */
export function initialRecipients({ mode, responders }: StoredRouting): readonly number[] {
  return mode === "synthesis" ? responders.slice(0, 1) : responders
}

/** Stores the routing of a new post. Unless the routing is undecided, the post already has its initial recipients. */
export async function beginRouting(context: WriteContext, routing: StoredRouting): Promise<StoredRouting> {
  const { tx, settings } = context
  if (!isUndecided(routing)) return awaitResponders(context, routing)
  const post = await loadMessage(tx, routing.message)
  const { model, window } = settings.router
  const invited = routing.invited.map(({ id }) => id)
  const isConsulting = routing.phase === "consulting" && model !== undefined
  if (isConsulting) tx.emit(routeConsulting, { message: post }, { model: model.name })
  else tx.emit(routeOffered, { message: post }, { to: namesOf(context, invited) })
  for (const id of invited) tx.toNotify.add(id)
  await setTimer(tx, timerOf(routing), tx.now + (isConsulting ? model.timeout : window))
  return saveRouting(tx, routing)
}

/** Records a new choice, and sends the post to those of its responders that don't have it yet. */
export async function assign(
  context: WriteContext,
  routing: StoredRouting,
  choice: Choice & Partial<Pick<StoredRouting, "isByName" | "delivery">>,
): Promise<StoredRouting> {
  const { tx, roster } = context
  const post = await loadMessage(tx, routing.message)
  const next = withStep({ ...routing, isByName: false, ...choice }, tx.now, describeChoice(context, choice))
  // The second responder of a synthesis may have been sent the post, and then unassigned until the draft comes.
  const unassigned = (await deliveriesOf(tx, post.seq)).filter(({ copied }) => copied).map(({ recipient }) => recipient)
  const holders = routing.responders.filter((id) => routing.tried.includes(id) && !unassigned.includes(id))
  for (const id of initialRecipients(next).filter((one) => !holders.includes(one))) {
    const note = describeRole(context, next, id)
    await addRecipient(context, post, { member: roster.get(id), mode: next.delivery, copied: false, note })
  }
  if (post.request_state === "open") await rescheduleDeadline(context, { message: post.seq, asker: post.sender })
  return awaitResponders(context, next)
}

async function awaitResponders(context: WriteContext, routing: StoredRouting): Promise<StoredRouting> {
  const { tx, settings } = context
  const { mode, responders, delivery, tried } = routing
  const post = await loadMessage(tx, routing.message)
  tx.emit(routeDecided, { message: post }, { mode, responders: namesOf(context, responders) })
  if (tried.length === 0) await tx.run(countPassedOver, { members: outcomeOf(routing).deferred })
  const sent = withTried(routing, initialRecipients(routing))
  if (mode !== "synthesis" || delivery !== "wake") return awaitAnswer(context, post, sent)
  const due = Math.min(tx.now + settings.router.draft, halfwayToDeadline(post, tx.now) ?? Number.POSITIVE_INFINITY)
  await setTimer(tx, timerOf(routing), due, { wakingTime: true })
  return saveRouting(tx, { ...sent, phase: "drafting" })
}

/** A responder that is away has until halfway to the deadline. `startSilenceTimer` shortens that on delivery. */
async function awaitAnswer({ tx, settings }: WriteContext, post: StoredMessage, routing: StoredRouting) {
  if (post.request_state !== "open" || routing.isByName || routing.delivery !== "wake")
    return saveRouting(tx, { ...routing, phase: "over" })
  const due = halfwayToDeadline(post, tx.now) ?? Math.ceil(tx.now + settings.timing.reply / 2)
  await setTimer(tx, timerOf(routing), due, { wakingTime: post.given_deadline === null })
  return saveRouting(tx, { ...routing, phase: "answering" })
}

/** Ends the `drafting` phase: the second responder gets the post, and the drafter's reply if one came in time. */
export async function assignBuilder(context: WriteContext, routing: StoredRouting, draft: StoredMessage | null) {
  const { tx, roster } = context
  const post = await loadMessage(tx, routing.message)
  const [drafter, builder] = routing.responders.map((id) => roster.get(id))
  if (!drafter || !builder || builder.retired) return awaitAnswer(context, post, routing)
  const isUsable = draft && draft.kind !== "rejection"
  const note = isUsable
    ? `You build on ${drafter.name}'s draft ${draft.id}, and reply to this post.`
    : `You answer this alone: ${drafter.name}${draft ? " declined" : "'s draft didn't come in time"}.`
  await addRecipient(context, post, { member: builder, mode: routing.delivery, copied: false, note })
  const hasDraft = draft && (await deliveriesOf(tx, draft.seq)).some(({ recipient }) => recipient === builder.id)
  if (draft && !hasDraft) await addRecipient(context, draft, { member: builder, mode: "quiet", copied: true })
  const step = isUsable
    ? `${builder.name} was sent ${drafter.name}'s draft.`
    : `No draft came from ${drafter.name}${draft ? "" : " in time"}, so ${builder.name} goes on alone.`
  return awaitAnswer(context, post, withStep(withTried(routing, [builder.id]), tx.now, step))
}

/** Leaves the next responder as much time as the present one. Null if the post has no running deadline. */
function halfwayToDeadline({ deadline }: StoredMessage, now: number): number | null {
  return deadline === null ? null : Math.ceil((now + deadline) / 2)
}

function withTried(routing: StoredRouting, ids: readonly number[]): StoredRouting {
  return { ...routing, tried: [...new Set([...routing.tried, ...ids])] }
}
