import { type CloseReason, sessionClosed, sessionOpened, sessionWaiting } from "../../contract/events/sessions.js"
import { stallCheckDue } from "../../contract/events/stalls.js"
import { memberIdle } from "../../contract/events/team.js"
import type { OpenWindow } from "../../contract/session.js"
import type { Signal, Window } from "../../contract/signal.js"
import { isStillRunning } from "../../core/processes.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { HEADLESS, whyNoWake } from "../../shared/clients/waking.js"
import { placeOf } from "../../shared/local/location.js"
import { clearNotice } from "../mail/withdraw.js"
import type { WriteContext } from "../team/context.js"
import { openDialogsOf } from "../team/held-dialogs.js"
import { storeHangUp } from "../team/last-seen.js"
import { isStoppedWindow } from "../team/launch-state.js"
import { saveMembership } from "../team/membership.js"
import { recordReport } from "../team/report.js"
import { isAlive, type Session, THIS_MACHINE, type Turn } from "../team/sessions.js"
import { NO_REPORT, type Teammate } from "../team/teammate.js"
import { bringTurnsMailAgain, recordExit } from "../turns/client-failures.js"
import { recordTurnEnd, recordTurnStart, updateTurns } from "../turns/record.js"
import { firstFreeSeat, isUsableName, memberForName, type SeatLocation } from "./naming.js"

// The states of a session:
//
//   opened ──▶ idle ── prompt ──▶ working ── dialog ──▶ waiting
//               ▲                  │   ▲                  │
//               └── stop, halt ────┘   └────── tool ──────┘
//
// A session closes from any state, when its hook says so or its process has gone.

export const NEW_TURN: Turn = { cause: null, continuations: 0, lastText: null }

/** What no longer holds once a turn has moved on. */
export const MOVED_ON = { dialog: null, runningTool: null, retrying: null }

/** The session that a local signal comes from, opened if it is new. Null if the window doesn't join the team. */
export async function findOrOpenSession(change: WriteContext, signal: Signal, root: string): Promise<Session | null> {
  const { tx, sessions } = change
  const { client, nativeId, windows, cwd } = signal
  await closeDeadSessions(change)

  const [only] = windows.length === 1 ? windows : []
  const known = sessions.find({ client, id: nativeId, pid: only?.process?.pid })
  // There is no window for a conversation that runs on after its terminal has closed.
  const window = signal.event === "end" ? undefined : likeliestWindow(change, signal)
  const found = known ?? (window?.process ? sessions.find({ client, pid: window.process.pid }) : undefined)
  if (found?.hasHadTurn || (!found && !window)) return found ?? null

  const former = nativeId === undefined ? undefined : await sessions.latestClosed(tx, client, nativeId)
  if (found) return former ? withFormerName(change, found, former) : found
  // A retired agent's window must not bring the agent back with its next tool call.
  const isRetired =
    former?.process && former.process.pid === window?.process?.pid && change.roster.get(former.member).retired
  // A client that is killed leaves its hooks running.
  if (!window || isRetired || (window.process && !isStillRunning(window.process))) return null
  const worktree = placeOf(cwd)?.worktree ?? root
  const member = await memberFor(change, window, former, { client, root, worktree })
  if (!member || isStoppedWindow(member, window.process, tx.now)) return null
  return openSession(change, member, {
    client,
    nativeId: nativeId ?? null,
    process: window.process,
    worktree,
    cwd,
    env: window.env,
    inheritedName: signal.inheritedName ?? null,
    isHeadless: window.isHeadless,
    isNamed: window.name !== undefined,
    whyNoWake: whyNoWake(ADAPTERS[client], { ...window, cwd, worktree }),
  })
}

/** Gives a resumed conversation its old name. The window got another one when it announced itself, before resuming. */
async function withFormerName(change: WriteContext, session: Session, former: Session): Promise<Session> {
  const { tx, roster, sessions } = change
  const member = roster.get(former.member)
  if (session.isNamed || member.human || member.retired || sessions.of(member.id)) return session
  await closeSession(change, session, "ended")
  tx.emit(sessionOpened, { actor: member }, { client: session.client })
  tx.toNotify.add(member.id)
  await updateTurns(change, member.id, { exit: null })
  return sessions.add(tx, { ...session, id: tx.head.seq, member: member.id, wake: null, isGreeted: false })
}

/** A cleared conversation is in a known window, and a new one in an unknown window. Of those, the last one typed in. */
function likeliestWindow({ sessions }: WriteContext, signal: Signal): Window | undefined {
  const { client, windows, followsClear = false } = signal
  const isKnown = ({ process }: Window) => Boolean(process && sessions.find({ client, pid: process.pid })?.nativeId)
  const fitting = windows.filter((window) => isKnown(window) === followsClear)
  return (fitting.length > 0 ? fitting : windows).toSorted((a, b) => (b.lastInputAt ?? 0) - (a.lastInputAt ?? 0))[0]
}

async function memberFor(
  change: WriteContext,
  window: Window,
  former: Session | undefined,
  seat: SeatLocation,
): Promise<Teammate | null> {
  const { roster, sessions } = change
  // A hosted agent gets its mail from the hub that runs it, even if its client also runs hooks.
  const run = window.name === undefined ? undefined : roster.findByAnyName(window.name)?.declared?.run
  if (run?.by === "acp" || run?.by === "command") return null
  const chosen = window.name !== undefined && isUsableName(change, window.name) ? window.name : undefined
  if (window.isHeadless) {
    // If the name is held, this run was most likely started by its holder, and has only inherited it.
    const isHeld = chosen !== undefined && sessions.of(roster.find(chosen)?.id ?? 0)
    return chosen === undefined || isHeld ? null : memberForName(change, chosen)
  }
  if (chosen !== undefined) return memberForName(change, chosen)
  const resumed = former && roster.get(former.member)
  return resumed && !resumed.human && !sessions.of(resumed.id) ? resumed : firstFreeSeat(change, seat)
}

type Opening = OpenWindow & Pick<Session, "inheritedName" | "isHeadless" | "isNamed" | "whyNoWake" | "remote">

export async function openSession(change: WriteContext, member: Teammate, window: Opening): Promise<Session> {
  const { tx, sessions } = change
  if (member.retired) await saveMembership(change, { ...member, retired: false })
  tx.emit(sessionOpened, { actor: member }, { client: window.client })
  tx.emit(memberIdle, {}, {})
  tx.emit(stallCheckDue, {}, {})
  tx.toNotify.add(member.id)
  if (member.turns.exit) await updateTurns(change, member.id, { exit: null })

  return sessions.add(tx, {
    ...window,
    ...(change.isShared && { machine: THIS_MACHINE }),
    id: tx.head.seq,
    member: member.id,
    closed: false,
    seenAt: tx.now,
    hasHadTurn: false,
    state: "idle",
    since: tx.now,
    openedAt: tx.now,
    whyNoWake: window.isHeadless ? HEADLESS : window.whyNoWake,
    isGreeted: false,
    delegations: 0,
    turn: NEW_TURN,
    wake: null,
    reminders: {},
    transcriptAt: 0,
  })
}

/** Every change of a session's state goes through here. */
export async function enterState(
  change: WriteContext,
  session: Session,
  state: Session["state"],
  changes: Partial<Session> = {},
): Promise<Session> {
  const { tx, roster, sessions } = change
  // One subagent's step doesn't close another's dialog.
  if (state === "working" && session.state === "waiting" && openDialogsOf(session).length > 0)
    return sessions.update(tx, session, { ...changes, state: session.state, dialog: session.dialog })
  if (state === session.state) return sessions.update(tx, session, changes)
  if (state === "waiting") tx.emit(sessionWaiting, { actor: roster.get(session.member) }, { client: session.client })
  // Makes the waker check for mail that came just as the state changed.
  tx.toNotify.add(session.member)
  if (session.state === "idle") await recordTurnStart(change, session.member, "unknown")
  if (state === "idle") {
    await recordInterruption(change, session)
    tx.emit(memberIdle, {}, {})
  }
  const ended = state === "idle" && { turn: NEW_TURN, delegations: 0 }
  return sessions.update(tx, session, { ...MOVED_ON, ...changes, ...ended, state, hasHadTurn: true, since: tx.now })
}

/** Does nothing if the turn's end is on record already. */
export async function recordInterruption(change: WriteContext, { member, client }: Session): Promise<void> {
  // The mail waits for the next turn, since waking the agent would undo the interruption.
  if (ADAPTERS[client].forgetsInterruptedTurns) await bringTurnsMailAgain(change, member, { wakes: false })
  await recordTurnEnd(change, member, { outcome: "interrupted" })
}

/** Ends the outstanding wake, and withdraws any notice to the human that it failed. */
export async function clearWake(change: WriteContext, session: Session): Promise<Session> {
  if (!session.wake) return session
  if (session.wake.report !== null) await clearNotice(change, session.wake.report)
  return change.sessions.update(change.tx, session, { wake: null })
}

export async function closeSession(
  change: WriteContext,
  session: Session,
  why: CloseReason,
  { wasQuit = why !== "gone" } = {},
): Promise<void> {
  const { tx, roster, sessions, lastSeen } = change
  const member = roster.get(session.member)
  const seenAt = why === "ended" ? tx.now : Math.max(session.seenAt, lastSeen.of(member)?.at ?? 0)
  await sessions.update(tx, await clearWake(change, session), {
    ...MOVED_ON,
    closed: true,
    heldDialogs: undefined,
    turn: NEW_TURN,
    env: {},
  })
  if (why !== "retired") await recordExit(change, member.id, { wasQuit })
  await recordTurnEnd(change, member.id, { outcome: "gone" })
  await recordReport(change, member.id, NO_REPORT)
  lastSeen.record(member.id, seenAt, { hungUp: true })
  await storeHangUp(change, member.id)
  tx.emit(sessionClosed, { actor: member }, { client: session.client, why })
  tx.toNotify.add(member.id)
}

export async function closeDeadSessions(change: WriteContext): Promise<void> {
  for (const session of change.sessions.all)
    if (!isAlive(session, change.tx.now)) await closeSession(change, session, "gone")
}
