import { hostname } from "node:os"
import type { ClientName } from "../../contract/client-names.js"
import type { DialogAnswer, DialogRequest } from "../../contract/dialog.js"
import { activityChanged } from "../../contract/events/team.js"
import type { OpenWindow, SessionRef, SessionState } from "../../contract/session.js"
import type { Dialog, ErrorKind } from "../../contract/signal.js"
import { DAY, HOUR, MINUTE } from "../../core/duration.js"
import { isStillRunning, type ProcessId } from "../../core/processes.js"
import type { ToolCall } from "../../shared/clients/activity.js"
import { query } from "../store/query.js"
import { asColumn } from "../store/tables/flag.js"
import type { SessionRow } from "../store/tables/team.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import { fromStoredPath, toStoredPath } from "./stored-paths.js"

/** One window of a coding client, which holds one member's name for as long as it is open. */
export interface Session extends OpenWindow {
  readonly id: number
  readonly member: number
  readonly closed: boolean
  readonly seenAt: number
  /** The EARSHOT_AS that the agent's commands inherit. */
  readonly inheritedName: string | null
  readonly isHeadless: boolean
  /** The user chose the member's name. */
  readonly isNamed: boolean
  readonly hasHadTurn: boolean
  readonly state: SessionState
  readonly since: number
  /** When the window, or its present conversation, was opened. */
  readonly openedAt: number
  /** Why mail has to wait for the session's next turn, or null if the session can be woken. */
  readonly whyNoWake: string | null
  readonly isGreeted: boolean
  /** How many subagents are running whose hooks look like the agent's own. They must not be given its mail. */
  readonly delegations: number
  readonly turn: Turn
  readonly wake: Wake | null
  /** What the agent said at the end of its last turn. Like the next five, it may hold secrets. */
  readonly lastText?: string | null
  /** What it asks, while it is `waiting`. */
  readonly dialog?: Dialog | null
  /** The dialogs for which a hook awaits a human's answer. Absent until a hook of this window has offered one. */
  readonly heldDialogs?: readonly HeldDialog[]
  /** Its latest tool calls, if there is no transcript to read them from. See hooked-calls.ts. */
  readonly calls?: readonly ToolCall[]
  /** A tool call that has gone on for long. */
  readonly runningTool?: { name: string; text: string | null } | null
  /** Its client's requests to the model fail, and the client tries again by itself. */
  readonly retrying?: { kind: ErrorKind; since: number; until: number | null; text: string | null } | null
  /** By message id: 0 while an answer is expected, 1 once the agent is reminded, and 2 once the sender has been told. */
  readonly reminders: Readonly<Record<string, 0 | 1 | 2>>
  /** For a client that shows compaction only in its transcript: that file, and how far the last hook read it. */
  readonly transcript?: string
  readonly transcriptAt: number
  /** For a window on another machine, of which the hub knows only what its token's holder says. */
  readonly remote?: { token: string; window: string; nativeId: string | null; aliveUntil: number }
  /** On a shared database: the machine whose hub opened the session. `process` means nothing on any other. */
  readonly machine?: string
}

export interface HeldDialog {
  readonly id: string
  readonly hook: ProcessId
  readonly since: number
  readonly folder: string
  readonly request: DialogRequest
  /** A human's answer, until the hook has delivered it. */
  readonly answer?: DialogAnswer
}

export interface Turn {
  /** The request that started the turn, if nothing else did. */
  readonly cause: string | null
  readonly continuations: number
  /** The ids of the mail that came with its prompt. */
  readonly promptMail?: readonly string[]
  /** What the agent said before it was reminded of an answer. Kept only until the turn ends. */
  readonly lastText: string | null
}

/** The wake that is outstanding. */
export interface Wake {
  readonly count: number
  readonly at: number
  /** The wake text, until a listener has fetched it. */
  readonly pointer: string | null
  readonly fault: string | null
  /** The notice that told the human that every try failed. */
  readonly report: number | null
}

// With no process to check, only a long silence shows that a window has gone.
const MAX_SILENCE = 12 * HOUR
/** A remote window counts as open for this long after each call, since the hub can't see its process. */
export const REMOTE_LEASE = 2 * MINUTE
const KEEP_CLOSED_FOR = 60 * DAY

export const THIS_MACHINE = hostname()

export function isOnThisMachine({ remote, machine = THIS_MACHINE }: Session): boolean {
  return !remote && machine === THIS_MACHINE
}

export function isAlive(session: Session, now: number): boolean {
  if (session.closed) return false
  if (session.remote) return now < session.remote.aliveUntil
  return session.process && isOnThisMachine(session)
    ? isStillRunning(session.process)
    : now - session.seenAt < MAX_SILENCE
}

/** A remote session's conversation id is kept apart, so that no local window that resumes that id is taken for it. */
export function conversationOf(session: Session): string | null {
  return (session.remote ?? session).nativeId
}

/** The changes which record that the session is in this conversation now. They renew a remote session's lease. */
export function inConversation({ remote }: Session, nativeId: string | null, now: number): Partial<Session> {
  return remote ? { remote: { ...remote, nativeId, aliveUntil: now + REMOTE_LEASE } } : { nativeId }
}

const selectOpen = query(({ selectFrom }) => selectFrom("sessions").selectAll().where("closed", "=", 0).orderBy("id"))

const selectLatest = query(({ selectFrom }, p: { client: string; nativeId: string }) =>
  selectFrom("sessions")
    .selectAll()
    .where("native_id", "=", p.nativeId)
    .where("client", "=", p.client)
    .where("closed", "=", 1)
    .orderBy("id", "desc")
    .limit(1),
)

const selectOfMember = query(({ selectFrom }, p: { member: number }) =>
  selectFrom("sessions").selectAll().where("member", "=", p.member).orderBy("id"),
)

const selectOne = query(({ selectFrom }, p: { id: number }) =>
  selectFrom("sessions").selectAll().where("id", "=", p.id),
)

const update = query(({ updateTable }, p: SessionRow) =>
  updateTable("sessions")
    .set({ native_id: p.native_id, closed: p.closed, seen_at: p.seen_at, details: p.details })
    .where("id", "=", p.id),
)

const removeOld = query(({ deleteFrom }, p: { before: number }) =>
  deleteFrom("sessions").where("closed", "=", 1).where("seen_at", "<", p.before),
)

/** The sessions that are not known to be closed. A window may have been killed since: `isAlive` checks that. */
export class Sessions {
  private readonly byMember: Map<number, Session>

  constructor(
    open: SessionRow[],
    private readonly root: string | null,
  ) {
    this.byMember = new Map(open.map((row) => [row.member, fromRow(row, root)]))
  }

  get all(): Session[] {
    return [...this.byMember.values()]
  }

  of(member: number): Session | undefined {
    return this.byMember.get(member)
  }

  find({ client, id, pid }: SessionRef): Session | undefined {
    const ofClient = this.all.filter((session) => session.client === client && isOnThisMachine(session))
    const sameId = ofClient.filter((session) => id !== undefined && session.nativeId === id)
    // The process comes first, since two windows can resume one conversation.
    const inProcess = ofClient.find((session) => pid !== undefined && session.process?.pid === pid)
    return inProcess ?? sameId.find((session) => pid === undefined || !session.process)
  }

  /** The last session in which this conversation was open before. */
  async latestClosed(tx: ReadTransaction, client: ClientName, nativeId: string): Promise<Session | undefined> {
    const row = await tx.first(selectLatest, { client, nativeId })
    return row && fromRow(row, this.root)
  }

  /** The member's sessions, closed ones too. The oldest first. */
  async everOf(tx: ReadTransaction, member: number): Promise<Session[]> {
    return (await tx.all(selectOfMember, { member })).map((row) => fromRow(row, this.root))
  }

  async withId(tx: ReadTransaction, id: number): Promise<Session | undefined> {
    const row = await tx.first(selectOne, { id })
    return row && fromRow(row, this.root)
  }

  /** Stores other details for a session, which may be closed. Its state must be as it was. */
  async rewrite(tx: Transaction, session: Session): Promise<void> {
    await tx.run(update, toRow(session, this.root))
    if (!session.closed) this.byMember.set(session.member, session)
  }

  async add(tx: Transaction, session: Session): Promise<Session> {
    await tx.run(removeOld, { before: tx.now - KEEP_CLOSED_FOR })
    await tx.insert("sessions", [toRow(session, this.root)])
    this.byMember.set(session.member, session)
    return session
  }

  async update(tx: Transaction, session: Session, changes: Partial<Session>): Promise<Session> {
    const changed = { ...session, ...changes }
    await tx.run(update, toRow(changed, this.root))
    if (changed.closed || changed.state !== session.state) tx.emit(activityChanged, {}, { memberId: session.member })
    if (changed.closed) this.byMember.delete(changed.member)
    else this.byMember.set(changed.member, changed)
    return changed
  }
}

/** One loader for each team's folder, because a transaction's cache is keyed by the loading function. */
const loaders = new Map<string | null, (tx: ReadTransaction) => Promise<Sessions>>()

export function loadSessions(tx: ReadTransaction, root: string | null): Promise<Sessions> {
  const load = loaders.get(root) ?? (async (reading) => new Sessions(await reading.all(selectOpen), root))
  loaders.set(root, load)
  return tx.cached(load)
}

/** A window on another machine has no folders here. */
function withPaths(session: Session, convert: (path: string) => string): Session {
  return session.remote ? session : { ...session, worktree: convert(session.worktree), cwd: convert(session.cwd) }
}

function fromRow(row: SessionRow, root: string | null): Session {
  const { id, member, client, native_id: nativeId, closed, seen_at: seenAt, details } = row
  const stored = { ...JSON.parse(details), id, member, client, nativeId, closed: closed === 1, seenAt }
  return withPaths(stored, (path) => fromStoredPath(root, path))
}

function toRow(session: Session, root: string | null): SessionRow {
  const stored = withPaths(session, (path) => toStoredPath(root, path))
  const { id, member, client, nativeId: native_id, closed, seenAt: seen_at, ...details } = stored
  return { id, member, client, native_id, closed: asColumn(closed), seen_at, details: JSON.stringify(details) }
}
