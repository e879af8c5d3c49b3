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

// A mark is a file that says: this conversation's after-tool hook would be told nothing and would change nothing.
// after-tool.sh then spares the agent a start of Node. A missing mark only costs time, and a wrong one would hide mail.
// So marks follow from the rows alone, are lifted before a commit and set after it, and count only while their hub runs.
// A database that other hubs write to gets none, since this hub would hear of their mail too late.

/** Those that decide whether a session is all clear. */
const TABLES = [ALL_TABLES, "deliveries", "sessions", "members", "conditions"]

interface Mark {
  path: string
  text: string
}

interface Parts {
  store: Store
  dir: string
  log: Log
  lastSeen: LastSeen
  contextOf(tx: Transaction): Promise<Context>
}

export class NoMailMarkers {
  private readonly standing = new Map<number, Mark>()
  private due = new Map<number, Mark>()
  private isStopped = false

  constructor(private readonly parts: Parts) {
    rmSync(markersFolder(parts.dir), { recursive: true, force: true })
    parts.lastSeen.lastSilentHookAt = (member) => this.lastHookOf(member)
    parts.store.beforeCommit((tx) => this.liftOutdated(tx))
    parts.store.onCommit(() => this.setDue())
  }

  stop(): void {
    this.isStopped = true
    for (const member of this.standing.keys()) this.lift(member)
  }

  private async liftOutdated(tx: Transaction): Promise<void> {
    this.due.clear()
    if (this.isStopped || !TABLES.some((table) => tx.changedTables.has(table))) return
    this.due = await marksFor(await this.parts.contextOf(tx), this.parts.dir)
    for (const [member, { path, text }] of this.standing) {
      const due = this.due.get(member)
      if (due?.path === path && due.text === text) this.due.delete(member)
      else this.lift(member)
    }
  }

  private setDue(): void {
    for (const [member, mark] of this.isStopped ? [] : this.due) {
      if (this.standing.has(member)) continue
      this.standing.set(member, mark)
      this.tolerating(() => {
        mkdirSync(markersFolder(this.parts.dir), { mode: 0o700, recursive: true })
        writeFileSync(mark.path, mark.text, { mode: 0o600 })
      })
    }
  }

  private lift(member: number): void {
    const { lastSeen } = this.parts
    const { path } = this.standing.get(member) as Mark
    this.tolerating(() => {
      rmSync(path, { force: true })
      const at = this.lastHookOf(member) ?? 0
      if (at > (lastSeen.onThisHub(member).sighting?.at ?? 0)) lastSeen.record(member, at)
      this.standing.delete(member)
      rmSync(`${path}.seen`, { force: true })
    })
  }

  /** The script touches this file, so that an agent at work is seen although the hub isn't called. */
  private lastHookOf(member: number): number | undefined {
    const mark = this.standing.get(member)
    const touched = mark && statSync(`${mark.path}.seen`, { throwIfNoEntry: false })
    return touched && Math.floor(touched.mtimeMs)
  }

  private tolerating(work: () => void): void {
    try {
      work()
    } catch (err) {
      this.parts.log.error({ err }, "an all-clear mark could not be changed")
    }
  }
}

async function marksFor(context: Context, dir: string): Promise<Map<number, Mark>> {
  const { tx, roster, sessions } = context
  const open = sessions.all
  const settled = open.filter((session) => isSettled(session) && !sharesConversation(session, open))
  const withMail = await membersWithPressingMail(
    tx,
    settled.map(({ member }) => member),
  )
  const marks = new Map<number, Mark>()
  for (const session of settled) {
    const path = markerPath(dir, session.client, session.nativeId ?? "")
    if (!path || withMail.has(session.member) || (await hasVoiceUpdate(context, roster.get(session.member)))) continue
    marks.set(session.member, { path, text: textOfMark(session) })
  }
  return marks
}

/** It is as the `tool` event in turns.ts would leave it. */
function isSettled(session: Session): boolean {
  const { state, isGreeted, delegations, wake } = session
  return isOnThisMachine(session) && state === "working" && isGreeted && delegations === 0 && wake === null
}

/** Two windows can resume one conversation, and the script can't tell them apart. */
function sharesConversation(session: Session, open: readonly Session[]): boolean {
  return open.some((other) => other !== session && other.nativeId === session.nativeId)
}

/** The hub's process and, for a client with no hook for compaction, where the script must look for one. */
function textOfMark({ client, transcript, transcriptAt }: Session): string {
  const compaction = transcript && ADAPTERS[client].compactionMarker
  return `${process.pid} ${transcriptAt + 1}\n${compaction ? `${transcript}\n${compaction}` : "\n"}\n`
}
