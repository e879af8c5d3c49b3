import type { Clock } from "../../../core/clock.js"
import { sha256 } from "../../../core/digest.js"
import { SECOND } from "../../../core/duration.js"
import { EarshotError, errorCode } from "../../../core/errors.js"
import type { SettingsFile } from "../../../shared/local/settings-file.js"
import type { Database } from "../../store/database.js"
import { Follower } from "../../store/follower.js"
import { migrate } from "../../store/migrate.js"
import { Peers } from "../../store/peers.js"
import { openPostgres } from "../../store/postgres.js"
import { analyzeGrownTables } from "../../store/statistics.js"
import { Store } from "../../store/store.js"
import { findOrCreateTeam, teamOfToken } from "../../store/team-row.js"
import { invalidTokenError } from "../../team/credentials.js"
import type { Gateway } from "../../team/gateway.js"
import { requireTeamName } from "../../team/stored-settings.js"
import { hubStopping } from "../dispatch/dispatcher.js"
import type { TeamDependencies } from "../dispatch/team-runtime.js"
import { type OpenTeam, startTeam } from "./open-team.js"
import type { Teams } from "./teams.js"

/** A lost notification is made up for after two of these. */
const PULSE = 2 * SECOND
/** A frozen PostgreSQL raises no error, so a pulse that takes longer than this makes the hub not ready. */
const LONGEST_PULSE = 4 * SECOND
const MOST_TOKENS_KNOWN = 50_000

export interface SharedParts extends Pick<TeamDependencies, "log" | "meter"> {
  clock: Clock
  /** For a hub that was started in a team's repository. */
  home: { settingsFile: SettingsFile; dir: string } | null
}

interface Followed extends OpenTeam {
  follower: Follower
  /** Whether rows of a dead hub may be left. */
  needsTidying: boolean
}

/** Every team on one PostgreSQL. All are kept open, so that their timers fire whichever hubs are up. */
export class SharedTeams implements Teams {
  readonly isShared = true
  own: OpenTeam | null = null
  private ownId: number | null = null
  private readonly database: Database
  private readonly peers: Peers
  private readonly opening = new Map<number, Promise<Followed>>()
  private readonly opened = new Map<number, Followed>()
  /** Only which team to ask. Whether a token is still good is looked up in every call. */
  private readonly teamsByToken = new Map<string, number>()
  private hubs: number[] = []
  private fault: unknown = null
  /** Settles when the latest pulse does, or rejects when that is overdue. */
  private pulsing: Promise<unknown> | undefined
  private nextPulse: NodeJS.Timeout | undefined
  private isClosing = false
  private hasWrittenSinceRecount = false
  private recounting: Promise<void> | null = null

  private constructor(
    url: string,
    private readonly parts: SharedParts,
  ) {
    this.database = openPostgres(url)
    this.peers = new Peers(url, parts.clock, (notice) => this.opened.get(notice.team)?.follower.onNotice(notice))
  }

  static async open(url: string, parts: SharedParts): Promise<SharedTeams> {
    const teams = new SharedTeams(url, parts)
    try {
      await migrate(teams.database)
      if (parts.home) teams.ownId = await teams.findOrCreate(parts.home.settingsFile)
      await teams.pulse()
      if (teams.ownId !== null) teams.own = await teams.team(teams.ownId)
    } catch (cause) {
      await teams.close()
      throw cause
    }
    teams.keepPulsing()
    return teams
  }

  get open(): OpenTeam[] {
    return [...this.opened.values()]
  }

  async gatewayFor(token: string | null): Promise<Gateway> {
    if (this.isClosing) throw hubStopping()
    const id = token === null ? this.ownId : await this.teamOf(sha256(token))
    if (id === null) throw invalidTokenError()
    return (await this.team(id)).dispatcher
  }

  async checkReady(): Promise<void> {
    if (this.isClosing) throw hubStopping()
    if (this.fault) throw this.fault
    await this.pulsing
  }

  /** Makes up for lost notifications, opens new teams, and clears up after dead hubs. */
  async pulse(): Promise<void> {
    const { hubs, teams } = await this.peers.heartbeat()
    const hasOneGone = this.hubs.some((id) => !hubs.includes(id))
    this.hubs = hubs
    // Nothing here is waited for, since one team's lock must not hold up another team.
    for (const { id, revision } of this.isClosing ? [] : teams) {
      const team = this.opened.get(id)
      if (team) void this.lookAfter(team, revision, hasOneGone)
      else if (!this.opening.has(id))
        this.team(id).catch((err: unknown) => this.parts.log.error({ err, team: id }, "a team could not be opened"))
    }
    this.recount()
  }

  refuseNewCalls(): void {
    this.isClosing = true
    for (const { dispatcher } of this.opened.values()) dispatcher.refuseNewCalls()
  }

  async close(): Promise<void> {
    this.refuseNewCalls()
    clearTimeout(this.nextPulse)
    await Promise.allSettled([...this.opening.values()].map(async (team) => (await team).dispatcher.close()))
    await this.recounting
    await this.peers.close()
    await this.database.close()
  }

  private async findOrCreate(settingsFile: SettingsFile): Promise<number> {
    const { settings, files } = await settingsFile.readWithFiles()
    return findOrCreateTeam(this.database, requireTeamName(settings), (connection, team) =>
      connection.pipeline([{ table: "settings", rows: [{ team, files: JSON.stringify(files) }] }]),
    )
  }

  private async teamOf(hash: string): Promise<number | null> {
    const id = this.teamsByToken.get(hash) ?? (await teamOfToken(this.database, hash))
    if (id === undefined) return null
    if (this.teamsByToken.size >= MOST_TOKENS_KNOWN) this.teamsByToken.clear()
    this.teamsByToken.set(hash, id)
    return id
  }

  private team(id: number): Promise<Followed> {
    let team = this.opening.get(id)
    if (team) return team
    if (this.isClosing) return Promise.reject(hubStopping())
    team = this.start(id)
    this.opening.set(id, team)
    team.catch(() => this.opening.delete(id))
    return team
  }

  private async start(id: number): Promise<Followed> {
    const { clock, log, meter } = this.parts
    const home = id === this.ownId ? this.parts.home : null
    const store = new Store(this.database, id, clock)
    const from = await store.read(async ({ team }) => ({ revision: team.revision, head: team.head_seq }))
    const follower = new Follower(store, from, home !== null)
    store.onCommit(({ isOwn, revision, head, toNotify, nextAlarm, hasWorkAhead, hasWritten }) => {
      if (!isOwn || (!hasWritten && toNotify.size === 0)) return
      this.hasWrittenSinceRecount ||= hasWritten
      this.peers.announce({ team: id, revision, head, hinted: [...toNotify], nextAlarm, hasWorkAhead })
    })
    const open = await startTeam({
      store,
      clock,
      meter,
      log: log.child?.({ team: id }) ?? log,
      settingsFile: home?.settingsFile ?? null,
      dir: home?.dir ?? null,
      hub: () => this.peers.id,
    })
    const team = { ...open, follower, needsTidying: true }
    this.opened.set(id, team)
    await Promise.all([follower.catchUp(true), this.lookAfter(team, from.revision, false)])
    return team
  }

  private async lookAfter(team: Followed, revision: number, hasAHubGone: boolean): Promise<void> {
    await team.follower.check(revision)
    if (!team.needsTidying && !hasAHubGone) return
    team.needsTidying = false
    await team.runtime.takeOverFromDeadHubs().catch(() => {
      team.needsTidying = true
    })
  }

  /** If it fails, only speed is lost, and the pulse reports a database that is away. */
  private recount(): void {
    if (!this.hasWrittenSinceRecount || this.recounting || this.isClosing) return
    this.hasWrittenSinceRecount = false
    this.recounting = analyzeGrownTables(this.database)
      .catch(() => {})
      .finally(() => {
        this.recounting = null
      })
  }

  /** On the machine's own timer, since the clock is set by what this finds. */
  private keepPulsing(): void {
    const { log } = this.parts
    this.nextPulse = setTimeout(async () => {
      const pulse = this.pulse()
      this.pulsing = failIfOverdue(pulse)
      this.pulsing.catch(() => {})
      const fault = await pulse.then(
        () => null,
        (cause: unknown) => cause ?? new EarshotError("internal", "the pulse failed."),
      )
      this.pulsing = undefined
      if (this.isClosing) return
      if (fault && errorCode(fault) !== errorCode(this.fault)) log.error({ err: fault }, "not ready")
      if (!fault && this.fault) log.info({}, "ready again")
      this.fault = fault
      this.keepPulsing()
    }, PULSE)
  }
}

function failIfOverdue(pulse: Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    const fail = () => reject(new EarshotError("database_unavailable", "PostgreSQL has stopped answering."))
    const timer = setTimeout(fail, LONGEST_PULSE)
    pulse.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}
