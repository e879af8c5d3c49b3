import type { RemoteSignal } from "../../../contract/operations/remote-sessions.js"
import { EarshotError } from "../../../core/errors.js"
import { ADAPTERS } from "../../../shared/clients/registry.js"
import type { WriteCall } from "../../team/context.js"
import { isAlive, REMOTE_LEASE, type Session } from "../../team/sessions.js"
import { closeSession, openSession } from "../lifecycle.js"

// A token has one member, so of several windows only one has the name: the one in which a person last began a
// conversation or wrote a prompt.

export type RemoteSession = Session & { remote: NonNullable<Session["remote"]> }

/** The member's session, if it was opened with the caller's token. */
export function ownSession(call: WriteCall): RemoteSession | undefined {
  const session = call.sessions.of(call.speaker.id)
  return session?.remote?.token === requireAgentToken(call) ? (session as RemoteSession) : undefined
}

function requireAgentToken({ token, speaker }: WriteCall): string {
  if (token && !speaker.human) return token.hash
  throw new EarshotError("forbidden", "a coding client on another machine needs an agent's token.", "Invite an agent.")
}

/** The session that a signal comes from, which is opened if it is new. Null if its window doesn't get the name. */
export async function findOrOpenRemoteSession(call: WriteCall, signal: RemoteSignal): Promise<RemoteSession | null> {
  const { tx, sessions, speaker } = call
  const { event, client, windows, nativeId = null } = signal
  const own = ownSession(call)
  if (own && comesFrom(own, signal)) return own

  const [window] = windows
  if (!window || event === "end" || (window.isHeadless && !window.isNamed)) return null
  const holder = sessions.of(speaker.id)
  if (holder) {
    const isInUse = !window.isHeadless && (event === "start" || (event === "prompt" && !signal.isWake))
    const isOpen = isAlive(holder, tx.now)
    if (isOpen && !(holder.remote && isInUse)) return null
    await closeSession(call, holder, isOpen ? "ended" : "gone")
  }

  const unwatched = ADAPTERS[client].wake ? "its MCP server, which would wake it, is not running" : null
  return (await openSession(call, call.roster.get(speaker.id), {
    client,
    isHeadless: window.isHeadless,
    isNamed: true,
    whyNoWake: window.whyNoWake ?? unwatched,
    remote: { token: requireAgentToken(call), window: window.id, nativeId, aliveUntil: tx.now + REMOTE_LEASE },
    // Empty, so that no local process is taken for this window, and the hub has nothing to inspect.
    nativeId: null,
    process: null,
    env: {},
    cwd: "",
    worktree: "its folder on another machine",
    inheritedName: null,
  })) as RemoteSession
}

function comesFrom({ client, remote }: RemoteSession, signal: RemoteSignal): boolean {
  const { windows, nativeId } = signal
  if (client !== signal.client) return false
  // The window's id decides if it is certain, since two windows can resume one conversation.
  return windows[0]?.id === remote.window || (windows.length !== 1 && nativeId === remote.nativeId)
}
