import { randomInt } from "node:crypto"
import pg from "pg"
import type { Clock } from "../../core/clock.js"
import { SECOND } from "../../core/duration.js"
import type { Connection } from "./database.js"
import { refuseNewerFormat } from "./migrate.js"
import { connectionOptions, explainRefusal, PostgresConnection, PROCESS_NAME } from "./postgres.js"
import { DATABASE_TIME } from "./team-row.js"

// Several hubs on one PostgreSQL. A team's row is its lock: a writer takes it first, and numbers its events under it, so
// the log commits in order. Settings are rows too, and whatever must happen once (a timer, a wake, a hosted turn, a
// webhook's call) is claimed in a transaction. So hubs need each other only for speed. After a commit, a hub sends the
// others a notice with its revision, and follower.ts finds the gap that a lost one leaves. Each hub also stores its
// blocked calls (team/shared-presence.ts), which are removed when its heartbeat stops.

/** A hub whose heartbeat has been missing for this long counts as dead. */
const DEAD_AFTER = 15 * SECOND
const QUERY_TIMEOUT = 10 * SECOND
/** A notification holds at most 8,000 bytes. */
const MAX_MEMBERS_IN_NOTICE = 500

/** What one hub tells the others of a commit. It holds nothing but numbers. */
export interface CommitNotice {
  team: number
  revision: number
  head: number
  /** The members to notify, or null for all. */
  hinted: number[] | null
  nextAlarm: number | null
  hasWorkAhead: boolean
}

export interface Heartbeat {
  hubs: number[]
  teams: { id: number; revision: number }[]
}

/** This hub's connection for LISTEN and NOTIFY with the other hubs on its PostgreSQL. Any notice may be lost. */
export class Peers {
  /** A hub that was taken for dead comes back with a new id. */
  id = 0
  private link: { client: pg.Client; connection: Connection; channel: string } | null = null
  private unsent: string[] = []
  private lastTask: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly url: string,
    private readonly clock: Clock,
    private readonly onNotice: (notice: CommitNotice) => void,
  ) {}

  /** Call this after the commit, because a transaction that notifies takes a lock that all teams would share. */
  announce(notice: CommitNotice): void {
    const hinted = notice.hinted && notice.hinted.length <= MAX_MEMBERS_IN_NOTICE ? notice.hinted : null
    if (this.unsent.push(JSON.stringify({ ...notice, hinted, from: this.id })) > 1) return
    void this.serially(async () => {
      const [notices, { link }] = [this.unsent.splice(0), this]
      await link?.connection.query("select pg_notify($1, notice) from unnest($2::text[]) notice", [
        link.channel,
        notices,
      ])
    }).catch(() => {})
  }

  /** Records that this hub is alive, removes dead hubs, and gives each team's revision, which reveals lost notices. */
  heartbeat(): Promise<Heartbeat> {
    return this.serially(async () => {
      const { connection } = this.link ?? (await this.connect())
      const [state] = await connection.query<Heartbeat & { format: number; time: number }>(
        `select (select max(number) from migrations) as format, ${DATABASE_TIME} as time,
          (select coalesce(json_agg(json_build_object('id', id, 'revision', revision)), '[]') from teams) as teams`,
      )
      refuseNewerFormat(state?.format ?? 0)
      if (state) this.clock.set?.(state.time)
      await this.recordAlive(connection)
      await removeDeadHubs(connection)
      const hubs = await connection.query<{ id: number }>("select id from hubs")
      return { hubs: hubs.map(({ id }) => id), teams: state?.teams ?? [] }
    })
  }

  async close(): Promise<void> {
    await this.serially(async () => this.link?.connection.query("delete from hubs where id = $1", [this.id])).catch(
      () => {},
    )
    await this.disconnect()
  }

  private async recordAlive(connection: Connection): Promise<void> {
    const own = await connection.query(`update hubs set seen_at = ${DATABASE_TIME} where id = $1 returning id`, [
      this.id,
    ])
    if (own.length > 0) return
    const id = randomInt(1, 2 ** 47)
    await connection.query(`insert into hubs values ($1, $2, ${DATABASE_TIME})`, [id, PROCESS_NAME])
    this.id = id
  }

  private async connect(): Promise<{ connection: Connection }> {
    const client = new pg.Client({ ...connectionOptions(this.url), query_timeout: QUERY_TIMEOUT })
    client.on("error", () => {}).on("notification", ({ payload }) => this.onNotification(payload ?? ""))
    await client.connect().catch(explainRefusal)
    const connection = new PostgresConnection(client)
    this.link = { client, connection, channel: "" }
    // Channels belong to the whole database, and two deployments may have a schema each.
    const [named] = await connection.query<{ channel: string }>("select 'earshot_' || md5(current_schema()) as channel")
    this.link.channel = named?.channel ?? ""
    await connection.script(`set synchronous_commit = off; listen ${this.link.channel}`)
    return this.link
  }

  private onNotification(payload: string): void {
    let notice: CommitNotice & { from: number }
    try {
      notice = JSON.parse(payload)
    } catch {
      return
    }
    if (typeof notice?.revision === "number" && notice.from !== this.id) this.onNotice(notice)
  }

  /** Runs tasks one at a time. After any failure, the next heartbeat connects anew. */
  private serially<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.lastTask.then(work)
    this.lastTask = result.catch(() => void this.disconnect())
    return result
  }

  private async disconnect(): Promise<void> {
    const { link } = this
    this.link = null
    await link?.client.end().catch(() => {})
  }
}

/** Also ends their transactions. The server does that itself for an idle one, but not for one stuck in a statement. */
async function removeDeadHubs(connection: Connection): Promise<void> {
  const dead = await connection.query<{ process: string }>(
    `delete from hubs where seen_at < ${DATABASE_TIME} - ${DEAD_AFTER} returning process`,
  )
  if (dead.length === 0) return
  await connection.query(
    `select pg_terminate_backend(pid) from pg_stat_activity
      where application_name = any($1) and usename = current_user and xact_start < now() - interval '10 seconds'`,
    [dead.map(({ process }) => process)],
  )
}
