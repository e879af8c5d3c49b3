import { SECOND } from "../../core/duration.js"
import type { Inspection } from "../../shared/clients/adapter.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { worktreesOf } from "../../shared/local/location.js"
import type { Context, WriteContext } from "../team/context.js"
import { listSeats } from "../team/seats.js"
import { isAlive, isOnThisMachine, type Session } from "../team/sessions.js"
import { closeDeadSessions, enterState, findOrOpenSession } from "./lifecycle.js"

// What hooks don't tell: that a window was killed, that a turn was interrupted, that a window is open with no prompt yet.
// Looking is slow, so it is done between transactions.

export interface Team {
  root: string | null
  read<Result>(work: (context: Context) => Promise<Result>): Promise<Result>
  change<Result>(work: (change: WriteContext) => Promise<Result>): Promise<Result>
}

// A client shows its state a moment after its hook has told us.
export const HOOKS_KNOW_BETTER_FOR = 3 * SECOND

/** Closes the sessions whose windows have gone, and opens those whose windows haven't announced themselves. */
export async function syncSessions(team: Team): Promise<void> {
  const { open, connected, now } = await team.read(async ({ tx, sessions }) => ({
    open: sessions.all,
    connected: new Set((await listSeats(tx)).filter((seat) => seat.connected).map(({ client }) => client)),
    now: tx.now,
  }))
  const { root } = team
  const unannounced = Object.values(ADAPTERS)
    .filter(({ name, findWindows }) => findWindows && connected.has(name))
    .flatMap(
      (adapter) =>
        adapter
          .findWindows?.(root === null ? [] : worktreesOf(root))
          .map((found) => ({ ...found, client: adapter.name })) ?? [],
    )
    .filter(({ window }) => !open.some(({ process }) => process?.pid === window.process?.pid))
  if (unannounced.length === 0 && open.every((session) => isAlive(session, now))) return

  await team.change(async (change) => {
    await closeDeadSessions(change)
    for (const { client, cwd, window } of unannounced)
      await findOrOpenSession(change, { event: "attach", client, cwd, windows: [window] }, root ?? cwd)
  })
}

/** Asks the client itself, and corrects what the hub believed. Returns the session as it is now. */
export async function lookAt(team: Team, member: number): Promise<{ session: Session; look: Inspection } | null> {
  const { open, now } = await team.read(async ({ tx, sessions }) => ({ open: sessions.all, now: tx.now }))
  const session = open.find((one) => one.member === member)
  if (!session || !isAlive(session, now)) return null
  if (session.isHeadless) return { session, look: {} }

  const adapter = ADAPTERS[session.client]
  // Its own machine looks at it, and does the waking that the hub would.
  if (session.remote) return { session, look: { isOffLimits: adapter.wake !== undefined } }
  if (!isOnThisMachine(session) || team.root === null) return { session, look: { isOffLimits: true } }
  const look =
    (await adapter.inspect?.(
      session,
      open.filter((other) => other !== session && isOnThisMachine(other)),
    )) ?? {}
  const isSettled = now - session.seenAt >= HOOKS_KNOW_BETTER_FOR
  const state = isSettled ? (look.state ?? session.state) : session.state
  const nativeId = look.nativeId ?? session.nativeId
  const whyNoWake = adapter.whyNoWake ? adapter.whyNoWake(session) : session.whyNoWake
  if (state === session.state && nativeId === session.nativeId && whyNoWake === session.whyNoWake)
    return { session, look }

  return team.change(async (change) => {
    const current = change.sessions.of(member)
    // A hook that came meanwhile knows better.
    if (current?.id !== session.id || current.seenAt !== session.seenAt)
      return current ? { session: current, look: { isOffLimits: true } } : null
    const isGreeted = current.isGreeted && nativeId === current.nativeId
    return { session: await enterState(change, current, state, { nativeId, whyNoWake, isGreeted }), look }
  })
}
