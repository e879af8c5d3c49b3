import { roomLeft } from "../../contract/events/routing.js"
import {
  invitationAccepted,
  invitationCreated,
  settingsApplied,
  tokenCreated,
  tokenRevoked,
} from "../../contract/events/team.js"
import { counted, listed } from "../../core/text.js"
import { openRequests, pendingResponders } from "../mail/deadlines.js"
import { deliveriesOf } from "../mail/deliveries.js"
import type { Stage } from "../mail/draft.js"
import { giveBack } from "../mail/leases.js"
import { loadMessage } from "../mail/messages.js"
import { sendNotice } from "../mail/notices.js"
import { listLeased } from "../mail/queue.js"
import { timeOutRequest } from "../mail/requests.js"
import { removeResponder } from "../routing/failover.js"
import { findRouting, isUndecided } from "../routing/routings.js"
import { closeSession } from "../sessions/lifecycle.js"
import { cancelTimer, setTimer } from "../store/timers.js"
import { findLockedOut, setAccess, worksLocally } from "../team/access.js"
import { type Reaction, reaction, type TimerHandlers, type WriteContext } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { allTokens, liveTokens } from "../team/tokens.js"
import { reopenTasksOf } from "../work/absence.js"
import { endReservationsMadeByToken } from "../work/reservations.js"
import { formatTaskId, unfinishedTasks } from "../work/tasks.js"

// When a guest's last token is revoked, given up or expires, the guest is locked out, and all that it holds is
// released: leases, tasks, requests, reservations and rooms. A token that is rotated or replaced has its successor in
// the same transaction, so that releases nothing.

const EXPIRY_TIMER = "token_expiry"

export const lockoutTimers: TimerHandlers = { [EXPIRY_TIMER]: reviewTokens }

export const lockoutReactions: Reaction[] = [
  ...[tokenCreated, invitationCreated, invitationAccepted, tokenRevoked].map((event) =>
    reaction(event, (change, { memberId }) => reviewTokens(change, memberId)),
  ),
  // Tokens that were stored before format 11 have no timer.
  reaction(settingsApplied, async (change) => {
    const expiring = (await allTokens(change.tx)).filter(({ expiresAt }) => expiresAt !== null)
    for (const member of new Set(expiring.map((token) => token.member))) await reviewTokens(change, member)
  }),
]

/** Warns the sender of mail to a locked-out guest. The mail is kept for a new token, but may never be read. */
export const noteLockedOut: Stage = async ({ recipients, notes }, sending) => {
  const members = [...recipients.values()].map(({ member }) => member)
  const names = (await findLockedOut(sending, members)).map((id) => sending.roster.get(id).name)
  if (names.length > 0) notes.push(`${listed(names)} can't read it until the human gives out a new token.`)
}

/** Sets the timer for the member's next token expiry, and locks the member out or lets it back in as needed. */
async function reviewTokens(change: WriteContext, id: number): Promise<void> {
  const { tx, roster, sessions } = change
  const member = roster.get(id)
  const live = (await liveTokens(tx, member)).filter(({ purpose }) => purpose === "api" || purpose === "invitation")
  const nextExpiry = Math.min(...live.map(({ expiresAt }) => expiresAt ?? Infinity))
  const timer = { kind: EXPIRY_TIMER, subject: id }
  await (nextExpiry < Infinity ? setTimer(tx, timer, nextExpiry, { canWait: true }) : cancelTimer(tx, timer))
  // The member's blocked calls are run again, which refuses those whose token has expired.
  tx.toNotify.add(id)
  if (member.human) return

  const session = sessions.of(id)
  if (session?.remote && !live.some(({ hash }) => hash === session.remote?.token))
    await closeSession(change, session, "ended")

  const wasLockedOut = (await findLockedOut(change, [member])).length > 0
  if (wasLockedOut && live.length > 0) await setAccess(tx, id, "token")
  if (wasLockedOut || live.some(({ purpose }) => purpose === "api")) return

  const reservations = await endReservationsMadeByToken(change, id)
  // A guest with an open invitation is about to join, or to come back.
  const isGone = live.length === 0 && !(await worksLocally(change, member))
  await sendLossNotice(change, member, [
    ...(reservations > 0 ? [`${counted(reservations, "reservation")} ended`] : []),
    ...(isGone ? await lockOut(change, member) : []),
  ])
}

/** Returns what the guest has lost, in words. A retired member's tasks and requests were released when it retired. */
async function lockOut(change: WriteContext, member: Teammate): Promise<string[]> {
  const { tx } = change
  const { id, retired } = member
  if (!retired) await setAccess(tx, id, "ended")
  for (const row of await listLeased(tx, id)) await giveBack(change, row, "released")

  const tasks = (await unfinishedTasks(tx)).filter(({ owner }) => owner === id).map(formatTaskId)
  await reopenTasksOf(change, id, "has no token any more")
  const requests = await endUnansweredRequests(change, member)
  const rooms = await leaveRooms(change, member)
  return [
    ...(tasks.length > 0 ? [`it no longer owns ${listed(tasks)}`] : []),
    ...(requests.length > 0 ? [`nobody waits for its answer to ${listed(requests)}`] : []),
    ...(rooms.length > 0 ? [`it has left ${listed(rooms)}`] : []),
  ]
}

/** Passes on posts that the router gave the guest, and times out requests that only locked-out guests could answer. */
async function endUnansweredRequests(change: WriteContext, member: Teammate): Promise<string[]> {
  const { tx } = change
  const why = `${member.name} has no token any more`
  const ids: string[] = []
  for (const { message } of await openRequests(tx)) {
    const unanswered = pendingResponders(change, await deliveriesOf(tx, message))
    if (!unanswered.some(({ id }) => id === member.id)) continue
    const [request, routing] = [await loadMessage(tx, message), await findRouting(tx, message)]
    if (routing && !routing.isByName && !isUndecided(routing))
      await removeResponder(change, request, routing, member, undefined, why)
    else if ((await findLockedOut(change, unanswered)).length === unanswered.length)
      await timeOutRequest(change, message, why)
    else continue
    ids.push(request.id)
  }
  return ids
}

async function leaveRooms({ tx, roster }: WriteContext, { id, name }: Teammate): Promise<string[]> {
  const rooms = roster.rooms.filter(({ members }) => members?.includes(id))
  for (const room of rooms) {
    tx.emit(roomLeft, {}, { room: room.name, members: [name] })
    await roster.saveRoom(tx, { ...room, members: (room.members ?? []).filter((other) => other !== id) })
  }
  return rooms.map((room) => room.name)
}

/** The guest is told too, in case it comes back with a new token. */
async function sendLossNotice(change: WriteContext, member: Teammate, losses: readonly string[]): Promise<void> {
  if (losses.length === 0) return
  await sendNotice(change, {
    to: [...change.roster.humans, ...(member.retired ? [] : [member])],
    kind: "heads_up",
    mode: "quiet",
    text: `${member.name}'s last token has ended, so ${losses.join("; ")}.`,
    parties: [member.id],
  })
}
