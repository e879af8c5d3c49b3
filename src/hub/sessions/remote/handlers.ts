import type { Holder, remoteClientOperations, WindowStatus } from "../../../contract/operations/remote-sessions.js"
import type { Settings } from "../../../contract/settings.js"
import { ADAPTERS } from "../../../shared/clients/registry.js"
import { hasWakeMail } from "../../mail/take.js"
import type { Handlers, WriteCall } from "../../team/context.js"
import { isAlive } from "../../team/sessions.js"
import { describeReservedFile, isReservedBy, reservationHandlers } from "../../work/reservations.js"
import { handleHookEvent, NOT_ON_THE_TEAM } from "../hook-events.js"
import { ONLY_WATCHING, waitForWakeText } from "../listening.js"
import { recordObservation } from "../observations.js"
import { longCallOf, notePoll, recordPoll } from "../polls.js"
import { recordSignal } from "../record-signal.js"
import { correctionsFor } from "../sync-sessions.js"
import { nextWake } from "../wakes.js"
import { findOrOpenRemoteSession, ownSession, type RemoteSession } from "./sessions.js"

/** These calls are no sign that the member is at work, and their results are not kept for a retry. */
const BACKGROUND_CALL = { skipsPresence: true, repeat: { keep: () => undefined } }

export const remoteSessionHandlers: Handlers<typeof remoteClientOperations> = {
  remoteHook: {
    async run(call, { signal, reader }) {
      const found = await findOrOpenRemoteSession(call, signal)
      if (!found) return NOT_ON_THE_TEAM
      const session = await recordSignal(call, found, signal)
      if (signal.event !== "beforeEdit") return handleHookEvent(call, session, { ...signal, windows: [] }, reader)
      const text = await remoteReservationWarning(call, signal.files ?? [])
      return { ...NOT_ON_THE_TEAM, member: call.speaker.name, text }
    },
    ...BACKGROUND_CALL,
  },

  remoteListen: {
    run(call, { window, isFallback }) {
      const session = ownSession(call)
      return waitForWakeText(call, session?.remote.window === window ? session : undefined, isFallback)
    },
    ...BACKGROUND_CALL,
  },

  remoteWatch: {
    async run(call, { sight, hasMail: hadMail }) {
      const { tx, sessions, speaker, wait } = call
      const isFirstTry = !wait.reason
      const own = ownSession(call)
      const isWatched = own !== undefined && own.remote.window === sight?.window
      // The reported status is stale once the call has blocked.
      const pointer = own && sight && isWatched && isFirstTry ? await applyStatus(call, own, sight) : null

      const hasMail = await hasWakeMail(call, speaker)
      const [current, ours] = [sessions.of(speaker.id), ownSession(call)]
      const hasTurnChanged = (sight?.knownState ?? ours?.state) !== ours?.state || !own?.retrying !== !ours?.retrying
      const hasChanged = hasMail !== hadMail || hasTurnChanged
      const isOver = pointer !== null || wait.isOver || !isWatched || hasChanged || (hasMail && !isFirstTry)
      if (!isOver) return wait.park(speaker.id, ONLY_WATCHING)

      const holder = ours ? viewHolder(ours, call.settings) : null
      return { isHeld: current !== undefined && isAlive(current, tx.now), holder, hasMail, pointer }
    },
    ...BACKGROUND_CALL,
  },
}

function viewHolder({ remote, client, state, retrying }: RemoteSession, settings: Settings): Holder {
  const { window, nativeId } = remote
  return { window, client, nativeId, state, isRetrying: Boolean(retrying), longCall: longCallOf(settings) }
}

/** Corrects the session. Returns a wake text if one is due and the caller, not a listener, is the one to send it. */
async function applyStatus(call: WriteCall, before: RemoteSession, status: WindowStatus): Promise<string | null> {
  const { tx, sessions } = call
  const wake = before.wake && { ...before.wake, fault: status.fault ?? before.wake.fault }
  const updated = await sessions.update(tx, before, { ...correctionsFor(before, status, tx.now), wake })
  const observed = await recordObservation(call, updated, status, tx.now)
  const { hasProgressed = false, runningTool } = status
  const poll = { hasProgressed, runningTool: runningTool && { ...runningTool, text: null } }
  const isNews = notePoll(call.lastSeen, call.speaker, observed, poll, tx.now)
  const session = isNews ? await recordPoll(call, observed, poll, tx.now) : observed
  if (!ADAPTERS[session.client].wake || status.isOffLimits) return null
  return (await nextWake(call, session)).text ?? null
}

/** A token's reservations count as in the main worktree, which a shared hub calls ".". */
async function remoteReservationWarning(call: WriteCall, files: readonly string[]): Promise<string> {
  const listed = await reservationHandlers.reservations.run(call)
  for (const { holder, worktree, pattern, expiresAt } of typeof listed === "object" ? listed.reservations : []) {
    if (holder === call.speaker.name || ![call.root, "."].includes(worktree)) continue
    const path = files.find((file) => isReservedBy(pattern, file))
    if (path !== undefined) return describeReservedFile(path, holder, Date.parse(expiresAt) - call.tx.now)
  }
  return ""
}
