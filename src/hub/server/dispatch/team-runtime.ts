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
import { NoMailMarkers } from "../../sessions/no-mail-markers.js"
import { Waker } from "../../sessions/waker.js"
import { isDatabaseFailure } from "../../store/database.js"
import { Scheduler } from "../../store/scheduler.js"
import type { Commit, Store } from "../../store/store.js"
import type { ReadTransaction, Transaction } from "../../store/transaction.js"
import type { Context, WriteContext } from "../../team/context.js"
import { LastSeen } from "../../team/last-seen.js"
import { applyDeclaredMembers } from "../../team/membership.js"
import { makePathsRelative } from "../../team/relative-paths.js"
import { rosterOf } from "../../team/roster.js"
import { loadSessions } from "../../team/sessions.js"
import { SharedPresence } from "../../team/shared-presence.js"
import { storedSettings } from "../../team/stored-settings.js"
import { Waits } from "../../team/waits.js"
import { SettingsInDatabase, SettingsInFile, type SettingsSource } from "./settings-source.js"
import { post, reactions, timers } from "./wiring.js"

/** Empty until somebody wants metrics. */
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
  /** Given if other hubs serve the team too: this one's id among them. */
  hub?(): number
}

/** One team, running: its settings, its timers, and who is waiting. */
export class TeamRuntime {
  readonly lastSeen = new LastSeen()
  readonly root: string | null
  readonly waits: Waits
  readonly scheduler: Scheduler
  readonly waker: Waker
  readonly advisor: ModelRouter
  onNewSettings: () => void = () => {}
  readonly transactions: Pick<ModelRouterOptions, "read" | "change"> = {
    read: (work) => this.parts.store.read(async (tx) => work(await this.contextOf(tx))),
    change: (work) => this.parts.store.write((tx) => this.change(tx, work)),
  }
  private readonly source: SettingsSource
  private readonly allClear: NoMailMarkers | undefined
  private readonly presence: SharedPresence | undefined

  private constructor(
    readonly parts: TeamDependencies,
    settings: Settings,
  ) {
    const { store, clock, log, settingsFile, dir, hub, meter } = parts
    this.root = settingsFile && dirname(settingsFile.path)
    this.waits = new Waits(clock)
    store.beforeCommit((tx) => this.waits.serveReaders(tx))
    this.presence = hub && new SharedPresence({ store, clock, hub, waits: this.waits, sightings: this.lastSeen })
    this.source =
      hub || !settingsFile
        ? new SettingsInDatabase(settingsFile, settings)
        : new SettingsInFile(settingsFile, settings, { apply: (next) => this.apply(next), onNew: () => this.onNew() })
    store.onClockJump = (tx, jump) => shiftStoredTimes(tx, jump, (work) => this.change(tx, work))
    store.onCommit((commit) => {
      this.waits.notify(commit.toNotify, commit.hasNewEvents)
      if (commit.isOwn && commit.hasWritten) meter?.onCommit?.(commit)
      if (commit.events.some(({ type }) => type === settingsChanged.name)) void this.onNew().catch(() => {})
    })
    this.waker = new Waker({ clock, log, root: this.root, ...this.transactions })
    if (dir !== null && !store.isShared)
      this.allClear = new NoMailMarkers({
        store,
        dir,
        log,
        lastSeen: this.lastSeen,
        contextOf: (tx) => this.contextOf(tx),
      })
    this.advisor = new ModelRouter({ log, env: process.env, ...this.transactions })
    // A hub's variables are not for other teams' settings to send anywhere.
    if (this.root !== null) store.onCommit((commit) => this.advisor.onCommit(commit))
    this.scheduler = new Scheduler(store, clock, log, (tx, { kind, subject }) =>
      this.change(tx, async (change) => timers[kind]?.(change, subject)),
    )
  }

  /** Fails on broken settings, since it has no earlier ones to go by. */
  static async start(parts: TeamDependencies): Promise<TeamRuntime> {
    const { store, settingsFile, hub } = parts
    settingsFile?.hasChanged()
    const settings = await (hub || !settingsFile ? store.read(storedSettings) : settingsFile.read())
    const runtime = new TeamRuntime(parts, settings)
    try {
      const { root } = runtime
      if (root !== null) await store.write((tx) => makePathsRelative(tx, root, { isShared: hub !== undefined }))
      // Stored settings may change before the transaction begins, so it reads them itself.
      await runtime.apply(hub ? undefined : settings)
      await runtime.scheduler.fireDue()
      store.onCommit((commit) => runtime.waker.onCommit(commit))
      await runtime.waker.checkAll()
    } catch (cause) {
      await runtime.stop()
      throw cause
    }
    return runtime
  }

  get settings(): Settings {
    return this.source.current
  }

  get settingsProblem(): string | null {
    return this.source.problem
  }

  followSettings(): Promise<void> {
    return this.source.follow()
  }

  /** Ends all that the team does by itself. */
  async stop(): Promise<void> {
    this.scheduler.stop()
    this.presence?.stop()
    this.allClear?.stop()
    await this.waker.stop()
    await this.advisor.stop()
  }

  /** For when another hub has died. */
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
      sendMessage: post,
      instructionsFor,
      characters,
      roster: await rosterOf(tx),
      sessions: await loadSessions(tx, this.root),
      settings: settings ?? (await this.source.asOf(tx)),
      lastSeen: this.lastSeen,
      waits: this.waits,
    }
  }

  /** Runs `work`, and then the reactions to its events and to theirs. */
  async change<Result>(
    tx: Transaction,
    work: (change: WriteContext) => Promise<Result>,
    settings?: Settings,
  ): Promise<Result> {
    const change = await this.contextOf(tx, settings)
    let seen = tx.events.length
    const result = await work(change)
    // The work may have been to replace them.
    if (tx.changedTables.has("settings")) change.settings = await this.source.asOf(tx)
    const react = async (type: string, data: () => object, message: number | null, actor: number | null) => {
      for (const { on, run, isOptional } of reactions) {
        if (on.name !== type) continue
        const work = () => run(change, data(), message, actor)
        await (isOptional ? this.tolerating(change, type, work) : work())
      }
    }
    for (;;) {
      const event = tx.events[seen]
      const [unlogged] = tx.unlogged
      if (event) {
        seen++
        await react(event.type, () => JSON.parse(event.data), event.message, event.actor)
      } else if (unlogged) {
        tx.unlogged.delete(unlogged)
        const [type, data] = JSON.parse(unlogged)
        await react(type, () => data, null, null)
      } else return result
    }
  }

  private async tolerating(change: WriteContext, event: string, work: () => Promise<void>): Promise<void> {
    try {
      await change.tx.savepoint(work, { isLazy: true })
    } catch (err) {
      if (isDatabaseFailure(errorCode(err))) throw err
      this.parts.log.error({ err, event }, "a reaction failed, and was undone")
      // What it remembered of the team may have been undone with it.
      Object.assign(change, await this.contextOf(change.tx, change.settings))
    }
  }

  private async apply(settings: Settings | undefined): Promise<void> {
    try {
      await this.parts.store.write((tx) => this.change(tx, applyDeclaredMembers, settings))
    } catch (cause) {
      if (errorCode(cause) !== "conflict") throw cause
      const path = this.parts.settingsFile?.path ?? SETTINGS_FILE
      throw new EarshotError("invalid_settings", `${path}: under members, ${errorMessage(cause)}`)
    }
  }

  private async onNew(): Promise<void> {
    await this.waker.checkAll()
    this.onNewSettings()
  }
}
