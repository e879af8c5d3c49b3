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
import type { PhoneAccess } from "../../team/phone-access.js"
import { requireTeamName } from "../../team/stored-settings.js"
import { hubStopping } from "../dispatch/dispatcher.js"
import type { TeamDependencies } from "../dispatch/team-runtime.js"
import { type OpenTeam, startTeam, type Teams } from "./open-team.js"

/** A lost notification is detected within two pulses. */
const PULSE_EVERY = 2 * SECOND
/** A frozen PostgreSQL raises no error, so a pulse that takes longer than this makes the hub not ready. */
const PULSE_TIMEOUT = 4 * SECOND
const MAX_CACHED_TOKENS = 50_000

interface SharedDependencies extends Pick<TeamDependencies, "log" | "meter"> {
  clock: Clock
  /** Null unless the hub was started in a team's repository. */
  home: { settingsFile: SettingsFile; dir: string; pageUrl?: Promise<string>; phone?: PhoneAccess } | null
}

interface FollowedTeam extends OpenTeam {
  follower: Follower
  /** Whether a dead hub may have left rows behind. */
  needsTakeover: boolean
}

/**
 * Every team on one PostgreSQL. All are kept open, so that their timers fire whichever hubs are up. A periodic pulse
 * tells the other hubs that this one is alive, and repairs what lost notifications and dead hubs leave behind.
 */
export class SharedTeams implements Teams {
  readonly isShared = true
  own: OpenTeam | null = null
  private ownId: number | null = null
  private readonly database: Database
  private readonly peers: Peers
  private readonly opening = new Map<number, Promise<FollowedTeam>>()
  private readonly opened = new Map<number, FollowedTeam>()
  /** Caches only which team to ask. Whether a token is still valid is checked in every call. */
  private readonly teamsByToken = new Map<string, number>()
  private hubs: number[] = []
  private lastError: unknown
  /** Settles when the latest pulse does, or rejects when that is overdue. */
  private runningPulse: Promise<unknown> | undefined
  private nextPulse: NodeJS.Timeout | undefined
  private isClosing = false
  private needsAnalyze = false
  private analyzing: Promise<void> | null = null

  private constructor(
    url: string,
    private readonly dependencies: SharedDependencies,
  ) {
    this.database = openPostgres(url)
    this.peers = new Peers(url, dependencies.clock, (notice) => this.opened.get(notice.team)?.follower.onNotice(notice))
  }

  static async open(url: string, dependencies: SharedDependencies): Promise<SharedTeams> {
    const teams = new SharedTeams(url, dependencies)
    try {
      await migrate(teams.database)
      if (dependencies.home) teams.ownId = await teams.findOrCreate(dependencies.home.settingsFile)
      await teams.pulse()
      if (teams.ownId !== null) teams.own = await teams.team(teams.ownId)
    } catch (cause) {
      await teams.close()
      throw cause
    }
    teams.schedulePulse()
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
    if (this.lastError) throw this.lastError
    await this.runningPulse
  }

  /** Catches up on lost notifications, opens new teams, and takes over from dead hubs. */
  async pulse(): Promise<void> {
    const { hubs, teams } = await this.peers.heartbeat()
    const hasHubDied = this.hubs.some((id) => !hubs.includes(id))
    this.hubs = hubs
    // Nothing here is waited for, since one team's lock must not hold up another team.
    for (const { id, revision } of this.isClosing ? [] : teams) {
      const team = this.opened.get(id)
      if (team) void this.syncTeam(team, revision, hasHubDied)
      else if (!this.opening.has(id))
        this.team(id).catch((err: unknown) =>
          this.dependencies.log.error({ err, team: id }, "a team could not be opened"),
        )
    }
    this.analyze()
  }

  refuseNewCalls(): void {
    this.isClosing = true
    for (const { dispatcher } of this.opened.values()) dispatcher.refuseNewCalls()
  }

  async close(): Promise<void> {
    this.refuseNewCalls()
    clearTimeout(this.nextPulse)
    await Promise.allSettled([...this.opening.values()].map(async (team) => (await team).dispatcher.close()))
    await this.analyzing
    await this.peers.close()
    await this.database.close()
  }

  private async findOrCreate(settingsFile: SettingsFile): Promise<number> {
    const { settings, files } = await settingsFile.readWithFiles()
    return findOrCreateTeam(this.database, requireTeamName(settings), (connection, team) =>
      connection.run({ table: "settings", rows: [{ team, files: JSON.stringify(files) }] }),
    )
  }

  private async teamOf(hash: string): Promise<number | null> {
    const id = this.teamsByToken.get(hash) ?? (await teamOfToken(this.database, hash))
    if (id === undefined) return null
    if (this.teamsByToken.size >= MAX_CACHED_TOKENS) this.teamsByToken.clear()
    this.teamsByToken.set(hash, id)
    return id
  }

  private team(id: number): Promise<FollowedTeam> {
    let team = this.opening.get(id)
    if (team) return team
    if (this.isClosing) return Promise.reject(hubStopping())
    team = this.start(id)
    this.opening.set(id, team)
    team.catch(() => this.opening.delete(id))
    return team
  }

  private async start(id: number): Promise<FollowedTeam> {
    const { clock, log, meter } = this.dependencies
    const home = id === this.ownId ? this.dependencies.home : null
    const store = new Store(this.database, id, clock)
    const from = await store.read(async ({ team }) => ({ revision: team.revision, head: team.head_seq }))
    const follower = new Follower(store, from, home !== null)
    store.onCommit(({ isOwn, revision, head, toNotify, nextAlarm, hasWorkAhead, hasWritten }) => {
      if (!isOwn || (!hasWritten && toNotify.size === 0)) return
      this.needsAnalyze ||= hasWritten
      this.peers.announce({ team: id, revision, head, hinted: [...toNotify], nextAlarm, hasWorkAhead })
    })
    const open = await startTeam({
      store,
      clock,
      meter,
      log: log.child?.({ team: id }) ?? log,
      settingsFile: home?.settingsFile ?? null,
      dir: home?.dir ?? null,
      pageUrl: home?.pageUrl,
      phone: home?.phone,
      hub: () => this.peers.id,
    })
    const team = { ...open, follower, needsTakeover: true }
    this.opened.set(id, team)
    await Promise.all([follower.catchUp(true), this.syncTeam(team, from.revision, false)])
    return team
  }

  private async syncTeam(team: FollowedTeam, revision: number, hasHubDied: boolean): Promise<void> {
    await team.follower.check(revision)
    if (!team.needsTakeover && !hasHubDied) return
    team.needsTakeover = false
    await team.runtime.takeOverFromDeadHubs().catch(() => {
      team.needsTakeover = true
    })
  }

  /** Updates the planner's statistics. A failure only costs speed, and the pulse reports a database that is down. */
  private analyze(): void {
    if (!this.needsAnalyze || this.analyzing || this.isClosing) return
    this.needsAnalyze = false
    this.analyzing = analyzeGrownTables(this.database)
      .catch(() => {})
      .finally(() => {
        this.analyzing = null
      })
  }

  /** Uses a real timer, since the injected clock is itself set from the pulse. */
  private schedulePulse(): void {
    const { log } = this.dependencies
    this.nextPulse = setTimeout(async () => {
      const pulse = this.pulse()
      this.runningPulse = failIfOverdue(pulse)
      this.runningPulse.catch(() => {})
      const error = await pulse.catch((cause: unknown) => cause)
      this.runningPulse = undefined
      if (this.isClosing) return
      if (error && errorCode(error) !== errorCode(this.lastError)) log.error({ err: error }, "not ready")
      if (!error && this.lastError) log.info({}, "ready again")
      this.lastError = error
      this.schedulePulse()
    }, PULSE_EVERY)
  }
}

function failIfOverdue(pulse: Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    const fail = () => reject(new EarshotError("database_unavailable", "PostgreSQL has stopped answering."))
    const timer = setTimeout(fail, PULSE_TIMEOUT)
    pulse.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}
