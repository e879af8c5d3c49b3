import { mkdirSync, rmSync, statSync, writeFileSync } from "node:fs"
import type { Log } from "../../core/log.js"
import { markerPath, markersFolder } from "../../shared/clients/marker-paths.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { hasVoiceUpdate } from "../character/voice-updates.js"
import { membersWithPressingMail } from "../mail/queue.js"
import type { Store } from "../store/store.js"
import { ALL_TABLES } from "../store/table-cache.js"
import type { Transaction } from "../store/transaction.js"
import type { Context } from "../team/context.js"
import type { LastSeen } from "../team/last-seen.js"
import { isOnThisMachine, type Session } from "../team/sessions.js"
import type { Teammate } from "../team/teammate.js"

// A marker is a file which says that a conversation's after-tool hook would get nothing and change nothing.
// after-tool.sh then exits without starting Node. A missing marker only costs time, but a wrong one would hide mail. So
// markers are derived from the rows alone, removed before a commit, written after it, and valid only while their hub
// runs. A shared database gets none, since this hub would hear of other hubs' mail too late.

/** The tables that decide whether a session gets a marker. */
const TABLES = [ALL_TABLES, "deliveries", "sessions", "members", "conditions"]

interface Marker {
  path: string
  text: string
}

interface Dependencies {
  store: Store
  dir: string
  log: Log
  lastSeen: LastSeen
  contextOf(tx: Transaction): Promise<Context>
}

export class NoMailMarkers {
  private readonly written = new Map<number, Marker>()
  private due = new Map<number, Marker>()
  private isStopped = false

  constructor(private readonly deps: Dependencies) {
    rmSync(markersFolder(deps.dir), { recursive: true, force: true })
    deps.lastSeen.lastSilentHookAt = (member) => this.lastHookAt(member)
    deps.store.beforeCommit((tx) => this.removeOutdated(tx))
    deps.store.onCommit(() => this.writeDue())
  }

  stop(): void {
    this.isStopped = true
    for (const member of this.written.keys()) this.remove(member)
  }

  private async removeOutdated(tx: Transaction): Promise<void> {
    this.due.clear()
    if (this.isStopped || !TABLES.some((table) => tx.changedTables.has(table))) return
    this.due = await markersFor(await this.deps.contextOf(tx), this.deps.dir)
    for (const [member, { path, text }] of this.written) {
      const due = this.due.get(member)
      if (due?.path === path && due.text === text) this.due.delete(member)
      else this.remove(member)
    }
  }

  private writeDue(): void {
    for (const [member, marker] of this.isStopped ? [] : this.due) {
      if (this.written.has(member)) continue
      this.written.set(member, marker)
      this.logErrors(() => {
        mkdirSync(markersFolder(this.deps.dir), { mode: 0o700, recursive: true })
        writeFileSync(marker.path, marker.text, { mode: 0o600 })
      })
    }
  }

  private remove(member: number): void {
    const { lastSeen } = this.deps
    const { path } = this.written.get(member) as Marker
    this.logErrors(() => {
      rmSync(path, { force: true })
      const at = this.lastHookAt(member) ?? 0
      if (at > (lastSeen.onThisHub(member).sighting?.at ?? 0)) lastSeen.record(member, at)
      this.written.delete(member)
      rmSync(`${path}.seen`, { force: true })
    })
  }

  /** The script touches this file, so that a working agent counts as seen although the hub isn't called. */
  private lastHookAt(member: number): number | undefined {
    const marker = this.written.get(member)
    const touched = marker && statSync(`${marker.path}.seen`, { throwIfNoEntry: false })
    return touched && Math.floor(touched.mtimeMs)
  }

  private logErrors(work: () => void): void {
    try {
      work()
    } catch (err) {
      this.deps.log.error({ err }, "a no-mail marker could not be changed")
    }
  }
}

async function markersFor(context: Context, dir: string): Promise<Map<number, Marker>> {
  const { tx, roster, sessions } = context
  const open = sessions.all
  const settled = open.filter(
    (session) => isSettled(session, roster.get(session.member)) && !sharesConversation(session, open),
  )
  const members = settled.map(({ member }) => member)
  const withMail = await membersWithPressingMail(tx, members)
  const markers = new Map<number, Marker>()
  for (const session of settled) {
    const path = markerPath(dir, session.client, session.nativeId ?? "")
    if (!path || withMail.has(session.member) || (await hasVoiceUpdate(context, roster.get(session.member)))) continue
    markers.set(session.member, { path, text: markerText(session) })
  }
  return markers
}

/** Whether a `tool` event would leave the session and its member unchanged. */
function isSettled(session: Session, { stall, turns }: Teammate): boolean {
  const { state, isGreeted, delegations, wake, retrying, runningTool } = session
  if (stall || turns.failure || retrying || runningTool) return false
  return isOnThisMachine(session) && state === "working" && isGreeted && delegations === 0 && wake === null
}

/** Two windows can resume one conversation, and the script can't tell them apart. */
function sharesConversation(session: Session, open: readonly Session[]): boolean {
  return open.some((other) => other !== session && other.nativeId === session.nativeId)
}

/**
 * The three lines that after-tool.sh reads: the hub's pid and an offset, a transcript, and the text to search it for.
 */
function markerText({ client, transcript, transcriptAt }: Session): string {
  const compaction = transcript && ADAPTERS[client].compactionMarker
  return `${process.pid} ${transcriptAt + 1}\n${transcript ?? ""}\n${compaction || ""}\n`
}
