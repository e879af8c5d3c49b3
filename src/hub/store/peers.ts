import { randomInt } from "node:crypto"
import pg from "pg"
import type { Clock } from "../../core/clock.js"
import { SECOND } from "../../core/duration.js"
import type { Connection } from "./database.js"
import { refuseNewerFormat } from "./migrate.js"
import { connectionOptions, explainRefusal, PostgresConnection, PROCESS_NAME } from "./postgres.js"
import { DATABASE_TIME } from "./team-row.js"

/** A hub whose pulse has been missing for this long counts as dead. */
const DEAD_AFTER = 15 * SECOND
const LONGEST_QUERY = 10 * SECOND
/** A notification takes 8,000 bytes. */
const MOST_HINTED = 500

/** What one hub tells the others of a commit. It holds nothing but numbers. */
export interface CommitNotice {
  team: number
  revision: number
  head: number
  /** Null for everyone. */
  hinted: number[] | null
  nextAlarm: number | null
  hasWorkAhead: boolean
}

export interface Heartbeat {
  hubs: number[]
  teams: { id: number; revision: number }[]
}

/** This hub's line to the others on the same PostgreSQL. All that goes over it may be lost. */
export class Peers {
  /** A hub that was taken for dead comes back under a new one. */
  id = 0
  private line: { client: pg.Client; connection: Connection; channel: string } | null = null
  private unsent: string[] = []
  private lastInLine: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly url: string,
    private readonly clock: Clock,
    private readonly onNotice: (notice: CommitNotice) => void,
  ) {}

  /** After the commit, because a transaction that notifies takes a lock that all teams would share. */
  announce(notice: CommitNotice): void {
    const hinted = notice.hinted && notice.hinted.length <= MOST_HINTED ? notice.hinted : null
    if (this.unsent.push(JSON.stringify({ ...notice, hinted, from: this.id })) > 1) return
    void this.inTurn(async () => {
      const [notices, { line }] = [this.unsent.splice(0), this]
      await line?.connection.query("select pg_notify($1, notice) from unnest($2::text[]) notice", [
        line.channel,
        notices,
      ])
    }).catch(() => {})
  }

  /** Says that this hub is alive, buries those that aren't, and gives what a lost notice would have told. */
  heartbeat(): Promise<Heartbeat> {
    return this.inTurn(async () => {
      const { connection } = this.line ?? (await this.connect())
      const [state] = await connection.query<Heartbeat & { format: number; time: number }>(
        `select (select max(number) from migrations) as format, ${DATABASE_TIME} as time,
          (select coalesce(json_agg(json_build_object('id', id, 'revision', revision)), '[]') from teams) as teams`,
      )
      refuseNewerFormat(state?.format ?? 0)
      if (state) this.clock.set?.(state.time)
      await this.sayAlive(connection)
      await buryTheDead(connection)
      const hubs = await connection.query<{ id: number }>("select id from hubs")
      return { hubs: hubs.map(({ id }) => id), teams: state?.teams ?? [] }
    })
  }

  async close(): Promise<void> {
    await this.inTurn(async () => this.line?.connection.query("delete from hubs where id = $1", [this.id])).catch(
      () => {},
    )
    await this.hangUp()
  }

  private async sayAlive(connection: Connection): Promise<void> {
    const own = await connection.query(`update hubs set seen_at = ${DATABASE_TIME} where id = $1 returning id`, [
      this.id,
    ])
    if (own.length > 0) return
    const id = randomInt(1, 2 ** 47)
    await connection.query(`insert into hubs values ($1, $2, ${DATABASE_TIME})`, [id, PROCESS_NAME])
    this.id = id
  }

  private async connect(): Promise<{ connection: Connection }> {
    const client = new pg.Client({ ...connectionOptions(this.url), query_timeout: LONGEST_QUERY })
    client.on("error", () => {}).on("notification", ({ payload }) => this.hear(payload ?? ""))
    await client.connect().catch(explainRefusal)
    const connection = new PostgresConnection(client)
    this.line = { client, connection, channel: "" }
    // Channels belong to the whole database, and two deployments may have a schema each.
    const [named] = await connection.query<{ channel: string }>("select 'earshot_' || md5(current_schema()) as channel")
    this.line.channel = named?.channel ?? ""
    await connection.script(`set synchronous_commit = off; listen ${this.line.channel}`)
    return this.line
  }

  private hear(payload: string): void {
    let notice: CommitNotice & { from: number }
    try {
      notice = JSON.parse(payload)
    } catch {
      return
    }
    if (typeof notice?.revision === "number" && notice.from !== this.id) this.onNotice(notice)
  }

  /** After any failure, the next pulse connects anew. */
  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.lastInLine.then(work)
    this.lastInLine = result.catch(() => void this.hangUp())
    return result
  }

  private async hangUp(): Promise<void> {
    const { line } = this
    this.line = null
    await line?.client.end().catch(() => {})
  }
}

/** The server ends a transaction that has fallen silent by itself, but not one that is stuck in mid-statement. */
async function buryTheDead(connection: Connection): Promise<void> {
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
