import { dirname } from "node:path"
import { settingsChanged } from "../../../contract/events/team.js"
import type { Settings } from "../../../contract/settings.js"
import type { Clock } from "../../../core/clock.js"
import { EarshotError, errorCode, errorMessage } from "../../../core/errors.js"
import type { Log } from "../../../core/log.js"
import { SETTINGS_FILE } from "../../../shared/local/location.js"
import type { SettingsFile } from "../../../shared/local/settings-file.js"
import { shiftStoredTimes } from "../../archive/stored-times.js"
import { instructionsFor } from "../../briefing/roles.js"
import { characters } from "../../character/condition.js"
import { forgetDeadHubs } from "../../hosted/hosting.js"
import type { ModelRouterOptions } from "../../routing/model-router.js"
import { ModelRouter } from "../../routing/model-router.js"
import { SessionMonitor } from "../../sessions/monitor.js"
import { NoMailMarkers } from "../../sessions/no-mail-markers.js"
import { Waker } from "../../sessions/waker.js"
import { isDatabaseFailure } from "../../store/database.js"
import { Scheduler } from "../../store/scheduler.js"
import type { Commit, Store } from "../../store/store.js"
import type { EventRow } from "../../store/tables.js"
import type { ReadTransaction, Transaction } from "../../store/transaction.js"
import type { Context, WriteContext } from "../../team/context.js"
import { LastSeen } from "../../team/last-seen.js"
import { applyDeclaredMembers } from "../../team/membership.js"
import type { PhoneAccess } from "../../team/phone-access.js"
import { makePathsRelative } from "../../team/relative-paths.js"
import { rosterOf } from "../../team/roster.js"
import { loadSessions } from "../../team/sessions.js"
import { SharedPresence } from "../../team/shared-presence.js"
import { storedSettings } from "../../team/stored-settings.js"
import { Waits } from "../../team/waits.js"
import { SettingsInDatabase, SettingsInFile, type SettingsSource } from "./settings-source.js"
import { reactions, sendMessage, timers } from "./wiring.js"

/** Hooks for metrics. They are set only while metrics are wanted. */
export interface Meter {
  /** `took` is in milliseconds, and null for a call that asked to wait. */
  onCall?(operation: string, outcome: string, took: number | null): void
  onCommit?(commit: Commit): void
}

export interface TeamDependencies {
  store: Store
  /** Both are null in a hub that was not started in this team's repository. */
  settingsFile: SettingsFile | null
  /** The state folder. */
  dir: string | null
  clock: Clock
  log: Log
  meter?: Meter
  phone?: PhoneAccess
  /** This hub's id. Given only if other hubs may serve the team too. */
  hub?(): number
}

const reactionsByEvent = new Map(
  reactions.map(({ on }) => [on.name, reactions.filter((reaction) => reaction.on.name === on.name)]),
)

/** One running team: its settings, timers, blocked calls and background workers. */
export class TeamRuntime {
  readonly lastSeen = new LastSeen()
  readonly root: string | null
  readonly waits: Waits
  readonly scheduler: Scheduler
  readonly waker: Waker
  readonly monitor: SessionMonitor
  private readonly modelRouter: ModelRouter
  onNewSettings: () => void = () => {}
  readonly transactions: Pick<ModelRouterOptions, "read" | "change"> = {
    read: (work) => this.parts.store.read(async (tx) => work(await this.contextOf(tx))),
    change: (work) => this.parts.store.write((tx) => this.change(tx, work)),
  }
  private readonly settingsSource: SettingsSource
  private readonly noMailMarkers: NoMailMarkers | undefined
  private readonly presence: SharedPresence | undefined

  private constructor(
    readonly parts: TeamDependencies,
    settings: Settings,
  ) {
    const { store, clock, log, settingsFile, dir, hub, meter } = parts
    this.root = settingsFile && dirname(settingsFile.path)
    this.waits = new Waits(clock)
    store.beforeCommit((tx) => this.waits.serveReaders(tx))
    this.presence = hub && new SharedPresence({ store, clock, hub, waits: this.waits, lastSeen: this.lastSeen })
    this.settingsSource =
      hub || !settingsFile
        ? new SettingsInDatabase(settingsFile, settings)
        : new SettingsInFile(settingsFile, settings, {
            apply: (next) => this.applyMembers(next),
            onNew: () => this.afterNewSettings(),
          })
    store.onClockJump = (tx, jump) => shiftStoredTimes(tx, jump, (work) => this.change(tx, work))
    store.onCommit((commit) => {
      this.waits.notify(commit.toNotify, commit.hasNewEvents)
      if (commit.isOwn && commit.hasWritten) meter?.onCommit?.(commit)
      if (commit.events.some(({ type }) => type === settingsChanged.name)) void this.afterNewSettings().catch(() => {})
    })
    this.waker = new Waker({ clock, log, root: this.root, ...this.transactions })
    this.monitor = new SessionMonitor({ clock, log, root: this.root, lastSeen: this.lastSeen, ...this.transactions })
    if (dir !== null && !store.isShared)
      this.noMailMarkers = new NoMailMarkers({
        store,
        dir,
        log,
        lastSeen: this.lastSeen,
        contextOf: (tx) => this.contextOf(tx),
      })
    this.modelRouter = new ModelRouter({ log, env: process.env, ...this.transactions })
    // Only for the hub's own team: another team's settings must not send the hub's environment variables anywhere.
    if (this.root !== null) store.onCommit((commit) => this.modelRouter.onCommit(commit))
    this.scheduler = new Scheduler(store, clock, log, (tx, { kind, subject }) =>
      this.change(tx, async (change) => timers[kind]?.(change, subject)),
    )
  }

  /** Fails on broken settings, since there are no earlier ones to fall back on. */
  static async start(parts: TeamDependencies): Promise<TeamRuntime> {
    const { store, settingsFile, hub } = parts
    settingsFile?.hasChanged()
    const settings = await (hub || !settingsFile ? store.read(storedSettings) : settingsFile.read())
    const runtime = new TeamRuntime(parts, settings)
    try {
      const { root } = runtime
      if (root !== null) await store.write((tx) => makePathsRelative(tx, root, { isShared: hub !== undefined }))
      // Stored settings may change until the transaction begins, so the transaction reads them itself.
      await runtime.applyMembers(hub ? undefined : settings)
      await runtime.scheduler.fireDue()
      store.onCommit((commit) => runtime.waker.onCommit(commit))
      store.onCommit((commit) => runtime.monitor.onCommit(commit))
      await runtime.waker.checkAll()
      await runtime.monitor.checkAll()
    } catch (cause) {
      await runtime.stop()
      throw cause
    }
    return runtime
  }

  get settings(): Settings {
    return this.settingsSource.current
  }

  get settingsProblem(): string | null {
    return this.settingsSource.problem
  }

  followSettings(): Promise<void> {
    return this.settingsSource.follow()
  }

  /** Stops the team's timers and background work. */
  async stop(): Promise<void> {
    this.scheduler.stop()
    this.presence?.stop()
    this.noMailMarkers?.stop()
    await this.monitor.stop()
    await this.waker.stop()
    await this.modelRouter.stop()
  }

  /** Frees what hubs that have died were holding. */
  async takeOverFromDeadHubs(): Promise<void> {
    await this.presence?.removeDeadHubs()
    await this.parts.store.write((tx) => this.change(tx, forgetDeadHubs))
    await this.waker.checkAll()
  }

  async contextOf<Tx extends ReadTransaction>(tx: Tx, settings?: Settings): Promise<Context<Tx>> {
    await this.presence?.refresh(tx)
    return {
      tx,
      root: this.root,
      dir: this.parts.dir,
      isShared: this.presence !== undefined,
      awakeSince: Math.min(this.parts.store.awakeSince, tx.now),
      sendMessage,
      instructionsFor,
      characters,
      roster: await rosterOf(tx),
      sessions: await loadSessions(tx, this.root),
      settings: settings ?? (await this.settingsSource.asOf(tx)),
      lastSeen: this.lastSeen,
      waits: this.waits,
    }
  }

  /**
   * Runs `work`, and then, in the same transaction, the reactions to its events and to theirs until none are left.
   * Logged events go first, in order. One event's reactions run in the order of wiring.ts.
   */
  async change<Result>(
    tx: Transaction,
    work: (change: WriteContext) => Promise<Result>,
    settings?: Settings,
  ): Promise<Result> {
    const change = await this.contextOf(tx, settings)
    let seen = tx.events.length
    const result = await work(change)
    // The work may have replaced the settings.
    if (tx.changedTables.has("settings")) change.settings = await this.settingsSource.asOf(tx)
    for (;;) {
      const event = tx.events[seen]
      const [unlogged] = tx.unlogged
      if (event) {
        seen++
        if (reactionsByEvent.has(event.type)) await this.react(change, event.type, JSON.parse(event.data), event)
      } else if (unlogged) {
        tx.unlogged.delete(unlogged)
        const [type, data] = JSON.parse(unlogged)
        await this.react(change, type, data, { message: null, actor: null })
      } else return result
    }
  }

  private async react(
    change: WriteContext,
    type: string,
    data: object,
    { message, actor }: Pick<EventRow, "message" | "actor">,
  ): Promise<void> {
    for (const { run, isOptional } of reactionsByEvent.get(type) ?? []) {
      const work = () => run(change, data, message, actor)
      try {
        await (isOptional ? change.tx.savepoint(work, { isLazy: true }) : work())
      } catch (err) {
        if (!isOptional || isDatabaseFailure(errorCode(err))) throw err
        this.parts.log.error({ err, event: type }, "a reaction failed, and was undone")
        // The rollback has cleared the cache, from which the context's roster and sessions came.
        Object.assign(change, await this.contextOf(change.tx, change.settings))
      }
    }
  }

  private async applyMembers(settings: Settings | undefined): Promise<void> {
    try {
      await this.parts.store.write((tx) => this.change(tx, applyDeclaredMembers, settings))
    } catch (cause) {
      if (errorCode(cause) !== "conflict") throw cause
      const path = this.parts.settingsFile?.path ?? SETTINGS_FILE
      throw new EarshotError("invalid_settings", `${path}: under members, ${errorMessage(cause)}`)
    }
  }

  private async afterNewSettings(): Promise<void> {
    await this.waker.checkAll()
    await this.monitor.checkAll()
    this.onNewSettings()
  }
}
