import { memberRetired, tokenRevoked } from "../../contract/events/team.js"
import type { clientOperations } from "../../contract/operations/sessions.js"
import { placeOf } from "../../shared/local/location.js"
import { type Handlers, type Reaction, reaction } from "../team/context.js"
import { withHookedCall } from "../team/hooked-calls.js"
import { saveMembership } from "../team/membership.js"
import { setConnected } from "../team/seats.js"
import { isOnThisMachine } from "../team/sessions.js"
import { findToken } from "../team/tokens.js"
import { noteWorkplace } from "../team/workplaces.js"
import { handleHookEvent, NOT_ON_THE_TEAM } from "./hook-events.js"
import { closeSession, findOrOpenSession } from "./lifecycle.js"
import { waitForWakeText } from "./listening.js"
import { memberForSeat } from "./naming.js"
import { recordSignal } from "./record-signal.js"
import { remoteSessionHandlers } from "./remote/handlers.js"

export const sessionHandlers: Handlers<typeof clientOperations> = {
  ...remoteSessionHandlers,

  hook: {
    async run(local, { signal, root, reader }) {
      const found = await findOrOpenSession(local, signal, root)
      if (!found) return NOT_ON_THE_TEAM
      const { transcript, transcriptAt } = signal
      const session = await recordSignal(local, found, signal, {
        ...(signal.event !== "attach" && { inheritedName: signal.inheritedName ?? null }),
        ...withHookedCall(local, found, signal),
        ...(transcript !== undefined && { transcript }),
        ...(transcriptAt !== undefined && { transcriptAt }),
      })
      const place = placeOf(signal.cwd)
      await noteWorkplace(local, local.roster.get(session.member), place)
      return handleHookEvent({ ...local, place }, session, signal, reader)
    },
    skipsPresence: true,
    // No result is kept, since a hook never retries after its hub has died. The mail returns when its lease ends.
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
      for (const session of worktrees.length > 0 ? [] : call.sessions.all)
        if (session.client === client && isOnThisMachine(session)) await closeSession(call, session, "ended")
      const members: string[] = []
      for (const worktree of worktrees) {
        const member = await memberForSeat(call, { client, root, worktree }, 1)
        members.push((await saveMembership(call, { ...member, retired: false }, call.speaker)).name)
      }
      return { members }
    },
  },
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
