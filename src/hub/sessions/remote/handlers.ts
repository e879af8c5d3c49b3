import type {
  RemoteSignal,
  remoteClientOperations,
  WindowStatus,
} from "../../../contract/operations/remote-sessions.js"
import { ADAPTERS } from "../../../shared/clients/registry.js"
import { hasWakeMail } from "../../mail/take.js"
import type { Handlers, WriteCall } from "../../team/context.js"
import { recordReport } from "../../team/report.js"
import { isAlive } from "../../team/sessions.js"
import { describeReservedFile, isReservedBy, reservationHandlers } from "../../work/reservations.js"
import { handleHookEvent, NOT_ON_THE_TEAM } from "../hook-events.js"
import { enterState } from "../lifecycle.js"
import { ONLY_WATCHING, waitForWakeText } from "../listening.js"
import { HOOKS_KNOW_BETTER_FOR } from "../sync-sessions.js"
import { nextWake } from "../wakes.js"
import { findOrOpenRemoteSession, heardFrom, ownSession, type RemoteSession } from "./sessions.js"

const LEAVES_NO_TRACE = { skipsPresence: true, repeat: { keep: () => undefined } }

export const remoteSessionHandlers: Handlers<typeof remoteClientOperations> = {
  remoteHook: {
    async run(call, { signal, reader }) {
      const { event, client, nativeId, isWake, endsDelegation, hasNoRoom, files = [] } = signal
      const found = await findOrOpenRemoteSession(call, signal)
      if (!found) return NOT_ON_THE_TEAM
      const session = event === "end" ? found : await takeNote(call, found, signal)

      const silence = { ...NOT_ON_THE_TEAM, member: call.speaker.name }
      if (event === "beforeEdit") return { ...silence, text: await whyNotEdit(call, files) }
      // A window's earlier conversation can end long after its next has begun.
      if (event === "end" && nativeId && nativeId !== (found.remote.nativeId ?? nativeId)) return silence
      return handleHookEvent(
        call,
        session,
        { event, client, isWake, endsDelegation, hasNoRoom, cwd: "", windows: [] },
        reader,
      )
    },
    ...LEAVES_NO_TRACE,
  },

  remoteListen: {
    run(call, { window, isFallback }) {
      const session = ownSession(call)
      return waitForWakeText(call, session?.remote.window === window ? session : undefined, isFallback)
    },
    ...LEAVES_NO_TRACE,
  },

  remoteWatch: {
    async run(call, { sight, hasMail: hadMail }) {
      const { tx, sessions, speaker, wait } = call
      const isFirstTry = !wait.reason
      const own = ownSession(call)
      const isInSight = own !== undefined && own.remote.window === sight?.window
      // What was seen is old once the call has blocked.
      const pointer = own && sight && isInSight && isFirstTry ? await actOnSight(call, own, sight) : null

      const hasMail = await hasWakeMail(call, speaker)
      const isOver = pointer !== null || wait.isOver || !isInSight || hasMail !== hadMail || (hasMail && !isFirstTry)
      if (!isOver) return wait.park(speaker.id, ONLY_WATCHING)

      const [anyones, ours] = [sessions.of(speaker.id), ownSession(call)]
      const holder = ours ? { window: ours.remote.window, client: ours.client, nativeId: ours.remote.nativeId } : null
      return { isHeld: anyones !== undefined && isAlive(anyones, tx.now), holder, hasMail, pointer }
    },
    ...LEAVES_NO_TRACE,
  },
}

/** What any signal shows, whatever its event. */
async function takeNote(call: WriteCall, session: RemoteSession, signal: RemoteSignal): Promise<RemoteSession> {
  const { event, usage, wasCompacted } = signal
  const known = session.remote.nativeId
  // An MCP server outlives `/clear`, and goes on with the old id.
  const nativeId = (event === "attach" ? (known ?? signal.nativeId) : (signal.nativeId ?? known)) ?? null
  const isNewConversation = known !== null && nativeId !== known

  call.lastSeen.record(session.member, call.tx.now)
  if (isNewConversation || event === "compacted") await recordReport(call, session.member, { context: null })
  if (usage) await recordReport(call, session.member, usage)
  const isGreeted = session.isGreeted && !isNewConversation && !wasCompacted
  return heardFrom(call, session, { nativeId, isGreeted, seenAt: call.tx.now })
}

/** Corrects what the hub believed. Returns a pointer if the client is one that the hub would have woken itself. */
async function actOnSight(call: WriteCall, before: RemoteSession, sight: WindowStatus): Promise<string | null> {
  const { nativeId = before.remote.nativeId, whyNoWake, fault } = sight
  const noted = await heardFrom(call, before, {
    nativeId,
    whyNoWake,
    isGreeted: before.isGreeted && nativeId === before.remote.nativeId,
    wake: before.wake && fault ? { ...before.wake, fault } : before.wake,
  })
  const isSettled = call.tx.now - noted.seenAt >= HOOKS_KNOW_BETTER_FOR
  const session = isSettled && sight.state ? await enterState(call, noted, sight.state) : noted
  if (!ADAPTERS[session.client].wake || sight.isOffLimits) return null
  return (await nextWake(call, session)).pointer ?? null
}

/** What is reserved with a token counts as in the main worktree, which a shared hub calls ".". */
async function whyNotEdit(call: WriteCall, files: readonly string[]): Promise<string> {
  const listed = await reservationHandlers.reservations.run(call, {}, undefined)
  for (const { holder, worktree, pattern, expiresAt } of typeof listed === "object" ? listed.reservations : []) {
    if (holder === call.speaker.name || ![call.root, "."].includes(worktree)) continue
    const path = files.find((file) => isReservedBy(pattern, file))
    if (path !== undefined) return describeReservedFile(path, holder, Date.parse(expiresAt) - call.tx.now)
  }
  return ""
}
