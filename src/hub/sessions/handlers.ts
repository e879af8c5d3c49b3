import { memberRetired, tokenRevoked } from "../../contract/events/team.js"
import type { clientOperations } from "../../contract/operations/sessions.js"
import type { Signal } from "../../contract/signal.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { compactionIn } from "../../shared/clients/transcript.js"
import { placeOf } from "../../shared/local/location.js"
import { type Handlers, type Reaction, reaction, type WriteCall } from "../team/context.js"
import { saveMembership } from "../team/membership.js"
import { recordReport } from "../team/report.js"
import { setConnected } from "../team/seats.js"
import { isOnThisMachine, type Session } from "../team/sessions.js"
import { findToken } from "../team/tokens.js"
import { handleHookEvent, NOT_ON_THE_TEAM } from "./hook-events.js"
import { closeSession, findOrOpenSession } from "./lifecycle.js"
import { waitForWakeText } from "./listening.js"
import { memberForSeat } from "./naming.js"
import { remoteSessionHandlers } from "./remote/handlers.js"

export const sessionHandlers: Handlers<typeof clientOperations> = {
  ...remoteSessionHandlers,

  hook: {
    async run(local, { signal, root, reader }) {
      const found = await findOrOpenSession(local, signal, root)
      if (!found) return NOT_ON_THE_TEAM
      const session = signal.event === "end" ? found : await takeNote(local, found, signal)
      return handleHookEvent({ ...local, place: placeOf(signal.cwd) }, session, signal, reader)
    },
    skipsPresence: true,
    // A hook doesn't wait for a hub that has died. What it had taken comes again when the lease ends.
    repeat: { keep: () => undefined },
  },

  listen: {
    run: (call, { session, isFallback }) => waitForWakeText(call, call.sessions.find(session), isFallback),
    skipsPresence: true,
    repeat: { keep: () => undefined },
  },

  seat: {
    async run(call, { client, root, worktrees }) {
      await setConnected(call.tx, client, worktrees.length > 0)
      const open =
        worktrees.length > 0
          ? []
          : call.sessions.all.filter((session) => session.client === client && isOnThisMachine(session))
      for (const session of open) await closeSession(call, session, "ended")
      const members: string[] = []
      for (const worktree of worktrees) {
        const member = await memberForSeat(call, { client, root, worktree }, 1)
        members.push((await saveMembership(call, { ...member, retired: false }, call.speaker)).name)
      }
      return { members }
    },
  },
}

/** What any signal shows, whatever its event. */
async function takeNote(call: WriteCall, session: Session, signal: Signal): Promise<Session> {
  const { tx, sessions, lastSeen } = call
  const { usage, transcript, event } = signal
  // An MCP server outlives `/clear`, and goes on with the old id.
  const nativeId =
    (event === "attach" ? (session.nativeId ?? signal.nativeId) : (signal.nativeId ?? session.nativeId)) ?? null
  const isNewConversation = session.nativeId !== null && nativeId !== session.nativeId
  const readFrom = isNewConversation || event === "start" ? Number.POSITIVE_INFINITY : session.transcriptAt
  const sign = ADAPTERS[session.client].compactionMarker
  const history = transcript && sign ? compactionIn(transcript, readFrom, sign) : undefined

  lastSeen.record(session.member, tx.now)
  if (isNewConversation || event === "compacted") await recordReport(call, session.member, { context: null })
  if (usage) await recordReport(call, session.member, usage)
  return sessions.update(tx, session, {
    nativeId,
    seenAt: tx.now,
    inheritedName: event === "attach" ? session.inheritedName : (signal.inheritedName ?? null),
    isGreeted: session.isGreeted && !isNewConversation && !history?.wasCompacted,
    ...(history && { transcript, transcriptAt: history.to }),
  })
}

export const sessionReactions: Reaction[] = [
  reaction(memberRetired, async (change, { memberId }) => {
    const session = change.sessions.of(memberId)
    if (session) await closeSession(change, session, "retired")
  }),
  reaction(tokenRevoked, async (change, { memberId }) => {
    const session = change.sessions.of(memberId)
    if (session?.remote && !(await findToken(change.tx, session.remote.token)))
      await closeSession(change, session, "ended")
  }),
]
