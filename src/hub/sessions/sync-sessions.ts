import { ADAPTERS } from "../../shared/clients/registry.js"
import { inspect, type WindowReport } from "../../shared/clients/waking.js"
import { worktreesOfTeam } from "../../shared/local/repositories.js"
import type { Context, WriteContext } from "../team/context.js"
import { listSeats } from "../team/seats.js"
import { conversationOf, inConversation, isAlive, isOnThisMachine, type Session } from "../team/sessions.js"
import { closeDeadSessions, findOrOpenSession } from "./lifecycle.js"
import { isNews, recordObservation } from "./observations.js"

// Finds out what no hook reports: that a window was killed, that a turn was interrupted, or that a window is open with
// no prompt yet. Inspecting clients is slow, so it is done between transactions.

export interface Team {
  root: string | null
  read<Result>(work: (context: Context) => Promise<Result>): Promise<Result>
  change<Result>(work: (change: WriteContext) => Promise<Result>): Promise<Result>
}

/** Closes the sessions whose windows have gone, and opens those whose windows haven't announced themselves. */
export async function syncSessions(team: Team): Promise<void> {
  const { open, connected, now, dir } = await team.read(async ({ tx, sessions, dir }) => ({
    dir,
    open: sessions.all,
    connected: new Set((await listSeats(tx)).filter((seat) => seat.connected).map(({ client }) => client)),
    now: tx.now,
  }))
  const { root } = team
  const unannounced = Object.values(ADAPTERS)
    .flatMap(({ name, findWindows }) =>
      findWindows && connected.has(name) && root && dir
        ? findWindows(worktreesOfTeam({ root, dir })).map((found) => ({ ...found, name }))
        : [],
    )
    .filter(({ window }) => !open.some(({ process }) => process?.pid === window.process?.pid))
  if (unannounced.length === 0 && open.every((session) => isAlive(session, now))) return

  await team.change(async (change) => {
    await closeDeadSessions(change)
    for (const { name, cwd, window } of unannounced)
      await findOrOpenSession(change, { event: "attach", client: name, cwd, windows: [window] }, root ?? cwd)
  })
}

/**
 * Inspects a member's window, and returns the corrected session. "not now" if the hub must leave the window alone, and
 * null if none is open.
 */
export async function syncSession(team: Team, member: number): Promise<Session | "not now" | null> {
  const { open, now } = await team.read(async ({ tx, sessions }) => ({ open: sessions.all, now: tx.now }))
  const session = open.find((one) => one.member === member)
  if (!session || !isAlive(session, now)) return null
  if (session.isHeadless) return session

  const adapter = ADAPTERS[session.client]
  // A remote window is inspected by its WindowWatcher, which also asks for any wake that must be sent from outside.
  if (session.remote) return adapter.wake ? "not now" : session
  if (!isOnThisMachine(session) || team.root === null) return "not now"

  const others = open.filter((other) => other !== session && isOnThisMachine(other))
  const report = await inspect(adapter, session, others)
  const { nativeId, whyNoWake } = correctionsFor(session, report, now)
  if (!isNews(session, report, now) && nativeId === session.nativeId && whyNoWake === session.whyNoWake)
    return report.isOffLimits ? "not now" : session

  return team.change(async (change) => {
    const current = change.sessions.of(member)
    // A hook that came during the inspection knows better.
    if (current?.id !== session.id || current.seenAt !== session.seenAt) return current ? "not now" : null
    const updated = await change.sessions.update(change.tx, current, correctionsFor(current, report, now))
    const corrected = await recordObservation(change, updated, report, now)
    return report.isOffLimits ? "not now" : corrected
  })
}

/** What a local or remote window showed at the time `now`, apart from its turn. */
export function correctionsFor(session: Session, report: WindowReport, now: number) {
  const nativeId = report.nativeId ?? conversationOf(session)
  return {
    ...inConversation(session, nativeId, now),
    whyNoWake: report.whyNoWake,
    isGreeted: session.isGreeted && nativeId === conversationOf(session),
  }
}
