import { turnBegan, turnEnded } from "../../contract/events/turns.js"
import { messageRead } from "../../contract/events/mail.js"
import { activityChanged, memberIdle } from "../../contract/events/team.js"
import { uniqueKey } from "../../core/ids.js"
import { countWake, leaveChain as endChainTurn } from "../mail/chains.js"
import { endDelivery } from "../mail/deliveries.js"
import { giveBack, leaseMessages, renewLease, subjectOf, watchLeases } from "../mail/leases.js"
import { loadMessage, loadMessages } from "../mail/messages.js"
import { listLeased, type PendingDelivery } from "../mail/queue.js"
import { recordCausesAmong, viewPending } from "../mail/take.js"
import { withdrawMessage } from "../mail/withdraw.js"
import { cancelTimer, setTimer } from "../store/timers.js"
import type { Context, WriteContext } from "../team/context.js"
import { blockedReason, type HostedTurn, isHosted } from "../team/hosting.js"
import { isAlive } from "../team/sessions.js"
import type { TeamServices } from "../team/team-services.js"
import { unsetVariables } from "../team/variables.js"
import { hasAnswered, sendAnswer, targetOf } from "./answers.js"
import { nextBatch } from "./batch.js"
import { changeHosting, clearSetback, entryOf, reviewHosting } from "../hosted/hosting.js"
import { thisHub } from "../hosted/processes.js"
import { recordFailure } from "./retries.js"
import { type Answer, type Claim, isModelDriven, TurnError } from "../hosted/driver.js"

// The states of a hosted member. Each step is one transaction, so an answer and the confirmation of its mail are one.
//
//   idle ── wake mail, claimed by one hub ──▶ in a turn ── it ends well ──▶ idle, its answer sent and its mail confirmed
//    ▲                                            │
//    └──── back-off ◀── it fails, or its lease ends: the mail goes back

/** One for each member: due when its turn's lease ends, or when its waiting mail may have a turn. */
export const TURN_TIMER = "turn"

async function lookAgainAt({ tx }: WriteContext, member: number, due: number | null, canWait = false): Promise<void> {
  const timer = { kind: TURN_TIMER, subject: member }
  await (due === null ? cancelTimer(tx, timer) : setTimer(tx, timer, due, { canWait }))
}

/** Null unless it has wake mail, may run, and no hub is running it. */
export async function claimTurn(
  change: WriteContext,
  id: number,
  { root, dir, hubId }: TeamServices,
): Promise<Claim | null> {
  const { tx, roster, sessions, settings } = change
  await reviewHosting(change, id, hubId())
  const member = roster.get(id)
  const window = sessions.of(id)
  if (!isHosted(member) || member.hosting.turn || member.paused || (window && isAlive(window, tx.now))) return null
  const handful = await nextBatch(change, member)
  if (!handful) return forgetJob(change, id)
  const { hosting, name, declared } = member
  const hindrance = blockedReason(member, tx.now)
  if (hindrance?.until) await lookAgainAt(change, id, hindrance.until, Boolean(hosting.setback?.notice))
  // The row may speak of another hub, which has a variable that this one lacks.
  if (hindrance || unsetVariables(entryOf(change, member)?.variables).length > 0) return null

  const message = await loadMessage(tx, handful.main.message)
  // A program can't be told what an earlier try has done, and would answer again.
  if (!isModelDriven(declared.run) && handful.main.attempts > 0 && (await hasAnswered(change, member, message))) {
    await confirm(change, handful.main)
    return forgetJob(change, id)
  }

  const { lease } = settings.timing
  const first = handful.rows.find(({ wakes }) => wakes) ?? handful.main
  const job = hosting.job?.id === first.id ? hosting.job : { id: first.id, after: tx.head.seq, failures: 0 }
  const turn = {
    id: uniqueKey(),
    leaseUntil: tx.now + lease,
    hub: thisHub(),
    program: null,
    message: message.seq,
    asking: [],
  }
  tx.emit(turnBegan, { actor: member, message }, { by: declared.run.by })
  await changeHosting(change, id, { turn, job })
  await lookAgainAt(change, id, turn.leaseUntil)
  const rows = await leaseMessages(change, handful.rows, turn.id)
  await recordCausesAmong({ ...change, speaker: member }, rows)
  await countWake(change, id)
  change.lastSeen.markBusy(id)
  tx.emit(activityChanged, {}, { memberId: id })

  const mail = await viewPending(change, rows)
  const main = mail.find((one) => one.id === message.id) as Claim["main"]
  const { entry, memo } = hosting
  const replyTo = handful.target?.id ?? null
  return {
    id: turn.id,
    member: id,
    name,
    run: declared.run,
    entry,
    job: job.id,
    mail,
    main,
    replyTo,
    memo,
    root,
    dir,
    lease,
  }
}

/** The mail that it failed on has been withdrawn, or dealt with in another way. */
async function forgetJob(change: WriteContext, id: number): Promise<null> {
  const { job, setback } = change.roster.get(id).hosting ?? {}
  if (!job) return null
  await clearSetback(change, setback)
  const limit = setback?.isTimeNamed ? { ...setback, failures: 0, notice: null } : null
  await changeHosting(change, id, { job: null, setback: limit })
  await lookAgainAt(change, id, null)
  return null
}

/** The member's turn, if it is still this one. */
export function turnOf({ roster }: Context, { id, member }: Pick<Claim, "id" | "member">): HostedTurn | null {
  const turn = roster.get(member).hosting?.turn
  return turn?.id === id ? turn : null
}

export async function changeTurn(change: WriteContext, claim: Claim, changes: Partial<HostedTurn>): Promise<void> {
  const turn = turnOf(change, claim)
  if (turn) await changeHosting(change, claim.member, { turn: { ...turn, ...changes } })
}

/** Why a turn that is under way should not go on, if that is so. */
export async function whyUnwanted(context: Context, claim: Claim): Promise<string | null> {
  const member = context.roster.get(claim.member)
  const turn = turnOf(context, claim)
  if (!turn) return "its lease ended"
  if (!isHosted(member) || !member.hosting.isTrusted || member.hosting.entry !== claim.entry)
    return "it may no longer run"
  return (await loadMessage(context.tx, turn.message)).withdrawn ? "its mail was withdrawn" : null
}

async function heldIn({ tx }: Context, member: number, turn: string): Promise<PendingDelivery[]> {
  return (await listLeased(tx, member)).filter(({ holder }) => holder === turn)
}

export async function renewTurn(change: WriteContext, claim: Claim): Promise<void> {
  const { tx, settings } = change
  const leaseUntil = tx.now + settings.timing.lease
  await changeTurn(change, claim, { leaseUntil })
  await lookAgainAt(change, claim.member, leaseUntil)
  for (const row of await heldIn(change, claim.member, claim.id)) await renewLease(change, row)
  await watchLeases(tx, claim.member)
}

async function confirm({ tx, roster }: WriteContext, row: PendingDelivery): Promise<void> {
  const actor = roster.get(row.recipient)
  await endDelivery(tx, row, "read")
  tx.emit(messageRead, { actor, message: subjectOf(row) }, { to: actor.name })
}

/** Throws, and so changes nothing, if the answer is refused. */
export async function finishTurn(change: WriteContext, claim: Claim, answer: Answer, tokens: number): Promise<void> {
  const { tx, roster } = change
  const why = await whyUnwanted(change, claim)
  const [member, turn] = [roster.get(claim.member), turnOf(change, claim)]
  if (why || !turn || !isHosted(member)) throw new TurnError("unwanted", why ?? "")
  await sendAnswer(change, member, claim, answer)
  for (const row of await heldIn(change, member.id, turn.id)) {
    // What it fetched along the way, and still has to answer, gets a turn of its own.
    const isExtra = row.wakes && !claim.mail.some(({ id }) => id === row.id)
    const target = isExtra && (await targetOf(change, member, await loadMessage(tx, row.message)))
    await (target && target.id !== claim.replyTo ? giveBack(change, row, "released") : confirm(change, row))
  }
  await clearSetback(change, member.hosting.setback)
  await changeHosting(change, member.id, { job: null, setback: null })
  await closeTurn(change, member.id, turn, { outcome: "done", tokens })
}

export async function failTurn(
  change: WriteContext,
  claim: Pick<Claim, "id" | "member">,
  fault: TurnError,
  tokens = 0,
): Promise<void> {
  const turn = turnOf(change, claim)
  if (!turn) return
  for (const row of await heldIn(change, claim.member, turn.id)) await giveBack(change, row, "released")
  const member = change.roster.get(claim.member)
  const isFailure = fault.kind !== "stopping" && fault.kind !== "unwanted" && isHosted(member)
  await closeTurn(change, member.id, turn, { outcome: isFailure ? "failed" : "put_off", tokens, cause: fault.message })
  if (isFailure) await recordFailure(change, member, await loadMessage(change.tx, turn.message), fault)
}

async function closeTurn(
  change: WriteContext,
  id: number,
  turn: HostedTurn,
  ending: NonNullable<typeof turnEnded.data>,
): Promise<void> {
  const { tx, roster, lastSeen } = change
  const message = await loadMessage(tx, turn.message)
  for (const asked of await loadMessages(tx, turn.asking)) await withdrawMessage(change, asked, roster.get(id))
  tx.emit(turnEnded, { actor: roster.get(id), message }, ending)
  await changeHosting(change, id, { turn: null, idleSince: tx.now })
  await roster.save(tx, { ...roster.get(id), seenAt: tx.now })
  await lookAgainAt(change, id, null)
  await watchLeases(tx, id)
  await endChainTurn(change, id)
  lastSeen.record(id, tx.now)
  lastSeen.markIdle(id, tx.now)
  tx.emit(activityChanged, {}, { memberId: id })
  tx.emit(memberIdle, {}, {})
  tx.toNotify.add(id)
}

export function abandoned(): TurnError {
  return new TurnError("service", "the hub that ran it ended or stood still")
}

export async function onTurnTimer(change: WriteContext, id: number): Promise<void> {
  const turn = change.roster.get(id).hosting?.turn
  if (turn) await failTurn(change, { id: turn.id, member: id }, abandoned())
  change.tx.toNotify.add(id)
}
