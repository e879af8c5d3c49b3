import { activityChanged, memberIdle } from "../../contract/events/team.js"
import { turnBegan, turnEnded } from "../../contract/events/turns.js"
import type { Turn } from "../../contract/operations/turns.js"
import { acknowledge, giveBack, leaseMessages } from "../mail/leases.js"
import { findMessage, loadMessage, loadMessages, viewMessage } from "../mail/messages.js"
import { listLeased, type PendingDelivery } from "../mail/queue.js"
import { recordCausesAmong, viewPending } from "../mail/take.js"
import { withdrawMessage } from "../mail/withdraw.js"
import { cancelTimer, setTimer } from "../store/timers.js"
import type { Context, WriteContext } from "../team/context.js"
import { blockedReason, isHosted } from "../team/hosting.js"
import { storeHangUp, storeLastSeen } from "../team/last-seen.js"
import { isAlive } from "../team/sessions.js"
import type { Teammate } from "../team/teammate.js"
import type { OpenTurn, TurnEnding, TurnHost } from "../team/turn-state.js"
import { type Answer, answerTarget, hasAnswered, isModelDriven, sendAnswer } from "./answers.js"
import { batchBudget, nextBatch } from "./batch.js"
import { recordTurnEnd, recordTurnStart, updateTurns } from "./record.js"
import { blamesSuspect, clearRetries, isSuspect, recordFailure } from "./retries.js"
import { TurnError } from "./turn-error.js"

// The turn engine. It decides which mail an agent reads, where its answer goes and when it is retried, so that whatever
// runs the agent only turns a prompt into an answer. hub/hosted calls it directly, and a gateway through handlers.ts.
//
//   idle ── begin ──▶ open ◀─▶ renew
//    ▲                 ├────── finish: the answer is sent and the mail confirmed ──▶ idle
//    └── back-off ◀────┴────── fail, or the lease ends: the mail goes back
//
// Each step is one transaction. So an answer is never sent without its mail being confirmed, or the other way round.
// A member has at most one open turn, stored on its row, so hubs or gateways that share a member never run it twice.
// Every later step names the turn by its id and does nothing once that turn is over, so a repeated call, or a late one
// from a process that was thought dead, is harmless. A process that really died stops renewing, and a timer fails
// its turn. That timer is also the only end of the leases on the turn's mail.

/** One for each member: due when its turn's lease ends, or when its waiting mail may have a turn. */
export const TURN_TIMER = "turn"

const EVENT_OUTCOMES = { finished: "done", failed: "failed", gone: "failed", interrupted: "put_off" } as const

export interface TurnRef {
  member: number
  id: string
}

/** Null once the turn is over. */
export function findOpenTurn({ roster }: Context, { member, id }: TurnRef): OpenTurn | null {
  const { open } = roster.get(member).turns
  return open?.id === id ? open : null
}

export async function updateOpenTurn(
  change: WriteContext,
  ref: TurnRef,
  update: (turn: OpenTurn) => Partial<OpenTurn>,
) {
  const turn = findOpenTurn(change, ref)
  if (turn) await updateTurns(change, ref.member, { open: { ...turn, ...update(turn) } })
}

/** While a coding client has the member's name open, the mail is that window's. */
export function mayTakeMail({ tx, sessions }: Context, member: Teammate): boolean {
  const window = sessions.of(member.id)
  return !member.turns.open && !member.paused && !(window && isAlive(window, tx.now))
}

/** Null unless the member has wake mail and may have a turn now. */
export async function beginTurn(change: WriteContext, ref: TurnRef, host: TurnHost | null): Promise<Turn | null> {
  const { tx, roster } = change
  const member = roster.get(ref.member)
  if (!mayTakeMail(change, member)) return null
  const batch = await nextBatch(change, member)
  if (!batch) return dropJob(change, member)
  const blocked = blockedReason(member, tx.now)
  // Once the humans have been told, a retry need not keep an idle hub running.
  if (blocked?.until) await setTimer(tx, timerOf(ref), blocked.until, { canWait: Boolean(member.turns.retry?.notice) })
  if (blocked) return null

  const message = await loadMessage(tx, batch.main.message)
  // A program can't be told what an earlier try has done, and would answer again.
  if (!isModelDriven(member) && batch.main.attempts > 0 && (await hasAnswered(change, member, message))) {
    await acknowledge(change, member, [message.id])
    return dropJob(change, member)
  }

  const first = batch.rows.find(({ wakes }) => wakes) ?? batch.main
  const { job } = member.turns
  const open: OpenTurn = {
    id: ref.id,
    message: message.seq,
    batch: batch.rows.map((row) => row.message),
    replyTo: batch.target?.id ?? null,
    asking: [],
    host,
  }
  await updateTurns(change, member.id, {
    open,
    job:
      job?.id === first.id
        ? job
        : { id: first.id, after: tx.head.seq, failures: 0, isSuspect: isSuspect(member, first) },
  })
  tx.emit(turnBegan, { actor: member, message }, { by: member.declared?.run?.by ?? "gateway" })
  await recordTurnStart(change, member.id, "mail", ref.id)
  await renewTurn(change, ref)
  await recordCausesAmong({ ...change, speaker: member }, await leaseMessages(change, batch.rows, ref.id))
  change.lastSeen.markBusy(member.id)
  tx.emit(activityChanged, {}, { memberId: member.id })
  return viewTurn(change, ref, open)
}

export async function viewTurn(context: Context, ref: TurnRef, { message, batch, replyTo }: OpenTurn): Promise<Turn> {
  const { tx, roster, settings } = context
  const leased = await leasedTo(context, ref)
  const rows = batch.flatMap((seq) => leased.filter((row) => row.message === seq))
  const target = replyTo === null ? undefined : await findMessage(tx, replyTo)
  return {
    mail: await viewPending(context, rows),
    mainId: (await loadMessage(tx, message)).id,
    replyTo: target ? viewMessage(roster, target) : null,
    contextLimit: batchBudget(context),
    lease: settings.timing.lease,
  }
}

/** Returns the error that should end the turn, if it is not to go on. */
export async function checkTurn(context: Context, ref: TurnRef): Promise<TurnError | null> {
  const member = context.roster.get(ref.member)
  const turn = findOpenTurn(context, ref)
  if (!turn) return new TurnError("unwanted", "its lease ended")
  const allowedEntry = isHosted(member) && member.hosting.isTrusted ? member.hosting.entry : undefined
  if (turn.host?.entry !== allowedEntry) return new TurnError("unwanted", "it may no longer run")
  const { withdrawn } = await loadMessage(context.tx, turn.message)
  return withdrawn ? new TurnError("unwanted", "its mail was withdrawn") : null
}

export async function renewTurn(change: WriteContext, ref: TurnRef): Promise<void> {
  const { tx, settings } = change
  const turn = findOpenTurn(change, ref)
  // A gateway works on while the hub is down, and can't renew then, so that time doesn't count.
  if (turn) await setTimer(tx, timerOf(ref), tx.now + settings.timing.lease, { wakingTime: turn.host === null })
}

/** Throws a `TurnError`, which undoes the transaction, if the answer won't do. The caller then fails the turn with it. */
export async function finishTurn(change: WriteContext, ref: TurnRef, answer: Answer, tokens = 0): Promise<void> {
  const error = await checkTurn(change, ref)
  const turn = findOpenTurn(change, ref)
  if (error || !turn) throw error
  const member = change.roster.get(ref.member)
  await sendAnswer(change, member, answer)
  const done: string[] = []
  for (const row of await leasedTo(change, ref)) {
    // Mail that the agent fetched along the way, and still has to answer, gets a turn of its own.
    const isExtra = row.wakes && !turn.batch.includes(row.message)
    const target = isExtra && (await answerTarget(change, member, await loadMessage(change.tx, row.message)))
    if (target && target.id !== turn.replyTo) await giveBack(change, row, "released")
    else done.push(row.id)
  }
  await acknowledge(change, member, done)
  await clearRetries(change, member.id, { job: null })
  await closeTurn(change, ref, turn, { outcome: "finished" }, tokens)
}

export async function failTurn(change: WriteContext, ref: TurnRef, error: TurnError, tokens = 0): Promise<void> {
  const turn = findOpenTurn(change, ref)
  if (!turn) return
  const member = change.roster.get(ref.member)
  // Any message of a suspect batch may be the cause. Counting the failure against the others soon has each tried alone.
  for (const row of await leasedTo(change, ref))
    await giveBack(change, row, blamesSuspect(member, error) && row.message !== turn.message ? "failed" : "released")
  const { kind, message: cause } = error
  // A member that has been retired, or whose `run:` has gone, is not retried.
  if (kind === "stopping" || kind === "unwanted" || member.retired || isHosted(member) !== Boolean(turn.host))
    await closeTurn(change, ref, turn, { outcome: "interrupted", cause }, tokens)
  else {
    const ending: TurnEnding = kind === "gone" ? { outcome: kind, cause } : { outcome: "failed", failure: kind, cause }
    await closeTurn(change, ref, turn, ending, tokens)
    await recordFailure(change, member, await loadMessage(change.tx, turn.message), error)
  }
  if (kind !== "gone" && kind !== "stopping") return
  // Nothing runs the member any more, so its last sign of life must not count as work.
  change.lastSeen.record(member.id, change.lastSeen.of(member)?.at ?? change.tx.now, { hungUp: true })
  await storeHangUp(change, member.id)
}

export function processGone(isHostedTurn: boolean): TurnError {
  return new TurnError("gone", `the ${isHostedTurn ? "hub" : "gateway"} that ran it ended or stood still`)
}

export async function onTurnTimer(change: WriteContext, member: number): Promise<void> {
  const { open } = change.roster.get(member).turns
  change.tx.toNotify.add(member)
  if (!open) return
  const ref = { member, id: open.id }
  // The expired leases count against the mail, so a message that crashes its agent every time is set aside at last.
  for (const row of await leasedTo(change, ref)) await giveBack(change, row, "lease_over")
  await failTurn(change, ref, processGone(open.host !== null))
}

async function closeTurn(change: WriteContext, ref: TurnRef, turn: OpenTurn, ending: TurnEnding, tokens: number) {
  const { tx, lastSeen } = change
  const member = change.roster.get(ref.member)
  const { outcome, cause } = ending
  for (const request of await loadMessages(tx, turn.asking)) await withdrawMessage(change, request, member)
  const subject = { actor: member, message: await loadMessage(tx, turn.message) }
  tx.emit(turnEnded, subject, { outcome: EVENT_OUTCOMES[outcome], tokens, ...(cause && { cause }) })
  await updateTurns(change, member.id, { open: null })
  await recordTurnEnd(change, member.id, ending, ref.id)
  await cancelTimer(tx, timerOf(ref))
  if (outcome !== "gone") {
    lastSeen.record(member.id, tx.now)
    lastSeen.markIdle(member.id, tx.now)
    await storeLastSeen(change, member.id)
  }
  tx.emit(activityChanged, {}, { memberId: member.id })
  tx.emit(memberIdle, {}, {})
  tx.toNotify.add(member.id)
}

/** The mail that the member failed on has been withdrawn, or dealt with in another way. A named retry time stays. */
async function dropJob(change: WriteContext, { id, turns: { job, retry } }: Teammate): Promise<null> {
  if (!job) return null
  const rateLimit = retry?.isTimeNamed ? { ...retry, failures: 0, notice: null } : null
  await clearRetries(change, id, { job: null, retry: rateLimit })
  await cancelTimer(change.tx, timerOf({ member: id }))
  return null
}

function timerOf({ member }: { member: number }) {
  return { kind: TURN_TIMER, subject: member }
}

async function leasedTo({ tx }: Context, { member, id }: TurnRef): Promise<PendingDelivery[]> {
  return (await listLeased(tx, member)).filter(({ holder }) => holder === id)
}
