import type { RequestListener } from "node:http"
import { dirname, join } from "node:path"
import { getRequestListener } from "@hono/node-server"
import type { Phone } from "../../contract/operations/sign-in.js"
import { systemClock as clock, syncedClock } from "../../core/clock.js"
import { randomSecret } from "../../core/digest.js"
import type { Log } from "../../core/log.js"
import { thisRelease } from "../../core/package.js"
import { type DatabaseChoice, describeDatabase, SQLITE } from "../../shared/local/database-choice.js"
import type { HubFile } from "../../shared/local/hub-file.js"
import { SETTINGS_FILE, type TeamLocation, watchMainWorktree } from "../../shared/local/location.js"
import { networkUrls } from "../../shared/local/network.js"
import { SettingsFile } from "../../shared/local/settings-file.js"
import { requireTeamName } from "../team/stored-settings.js"
import type { Meter } from "./dispatch/team-runtime.js"
import { type HubProcess, httpApp } from "./http/app.js"
import { StalledReaders } from "./http/stalled-readers.js"
import { PhoneListener } from "./phone/phone-listener.js"
import { watchForIdleness } from "./process/idle-watch.js"
import { listen } from "./process/listeners.js"
import { LocalSocket } from "./process/local-socket.js"
import { logTo } from "./process/log-file.js"
import { StateFolder } from "./process/state-folder.js"
import { claimTeam } from "./process/takeover.js"
import type { Teams } from "./teams/open-team.js"
import { openSqliteTeam } from "./teams/sqlite-team.js"

// The life of a hub process: claim the repository, open its teams, listen, announce itself in the state folder, and
// undo all that in reverse when it is told to stop, falls idle or loses the folder.
//
//   process/   the state folder, the takeover from an older hub, listeners, the log and metrics
//   phone/     the second listener, which serves only the page
//   teams/     the teams that a hub has open, on SQLite or on PostgreSQL
//   dispatch/  one running team: how a call reaches its handler, and the wiring of all other folders
//   http/ a2a/ the endpoints, which only translate requests into calls

export interface ServeOptions {
  /** Null only on PostgreSQL. */
  location: TeamLocation | null
  /** By default that of the team's last hub, or else SQLite. */
  database: DatabaseChoice | undefined
  isForeground: boolean
  host?: string
  port?: number
}

export interface Serving {
  hub: Pick<HubFile, "pid" | "url" | "version"> & { dir: string | null; phone?: Phone }
  /** Resolves with the reason once this process has stopped serving. Null if another process is the hub. */
  stopped: Promise<string> | null
}

/** The repository in which the hub was started, once this process is its hub. */
interface Home {
  folder: StateFolder
  settingsFile: SettingsFile
  lock: { release(): void }
  formerHost: string | undefined
}

/** Makes this process a hub. If it fails, the process should exit, which frees what it had taken. */
export async function serve(options: ServeOptions): Promise<Serving> {
  const { location, isForeground } = options
  if (!location) return serveFrom(null, options.database ?? SQLITE, options)

  const folder = new StateFolder(location.dir)
  const database = options.database ?? folder.lastDatabase()
  const settingsFile = new SettingsFile(join(location.root, SETTINGS_FILE))
  // The settings are read before the takeover, so that a hub that can't start never replaces one that runs.
  const settings = await settingsFile.read()
  const needsNoRepository = isForeground && options.database !== undefined && database !== SQLITE
  if (needsNoRepository && settings.name === undefined) return serveFrom(null, database, options)
  if (database !== SQLITE) requireTeamName(settings)

  const takeover = await claimTeam(folder, isForeground)
  if ("lock" in takeover) {
    const home = { folder, settingsFile, lock: takeover.lock, formerHost: takeover.predecessor?.host }
    return serveFrom(home, database, options)
  }
  // A repository has one hub, but a database may have any number.
  return needsNoRepository ? serveFrom(null, database, options) : { hub: takeover.incumbent, stopped: null }
}

async function serveFrom(home: Home | null, database: DatabaseChoice, options: ServeOptions): Promise<Serving> {
  const { isForeground } = options
  const folder = home?.folder
  const log = logTo({ file: folder?.log, standardError: !folder || (isForeground && database !== SQLITE) })
  const meter: Meter = {}
  let setPageUrl: (url: string) => void = () => {}
  const pageUrl = new Promise<string>((resolve) => {
    setPageUrl = resolve
  })
  const phone = folder && new PhoneListener(folder.dir, log)
  const teams = await openTeams(home, database, { log, meter, pageUrl, phone })

  let stop: (reason: string) => void = () => {}
  const stopping = new Promise<string>((resolve) => {
    stop = resolve
  })
  const hasNewRoot = home && watchMainWorktree(dirname(home.settingsFile.path))
  const stopIfDisplaced = () => {
    const isStillOurs = folder?.isStillOurs() ?? true
    if (isStillOurs && !hasNewRoot?.()) return
    teams.refuseNewCalls()
    stop(isStillOurs ? "another worktree holds the settings now" : "its state folder was deleted or moved")
  }

  // A hub that was started on demand is seldom scraped, so it loads the metrics library at the first scrape.
  let metering: Promise<() => Promise<Response>> | undefined
  const metrics = () =>
    (metering ??= import("./process/metrics.js").then(({ startMetering }) => startMetering(meter, teams)))
  if (isForeground) await metrics()

  const host = options.host ?? home?.formerHost ?? "127.0.0.1"
  const hubProcess: HubProcess = {
    host,
    url: "",
    dir: folder?.dir ?? null,
    localToken: randomSecret(24),
    phone,
    stop: () => stop("it was asked to"),
    metrics: async () => (await metrics())(),
  }
  const stalled = new StalledReaders()
  let lastUse = clock.now()
  let isAnnounced = false
  const handlerOf = ({ fetch }: { fetch: Parameters<typeof getRequestListener>[0] }): RequestListener => {
    const respond = getRequestListener(fetch)
    return (request, response) => {
      lastUse = clock.now()
      if (isAnnounced) stopIfDisplaced()
      void respond(request, response).then(() => stalled.watch(response))
    }
  }
  const addresses = { host, port: options.port, lastPort: folder?.lastPort() ?? 0 }
  const handle = handlerOf(httpApp(teams, hubProcess))
  const local = folder && (await LocalSocket.open(handle, folder.dir))
  // Whoever finds the socket missing sends a request over TCP instead, which is the cue to put it back.
  const handleTcp: RequestListener = (request, response) => {
    local?.restore().catch((err: unknown) => log.error({ err }, "can't put the socket back"))
    handle(request, response)
  }
  const listeners = await listen(handleTcp, addresses).catch(async (cause: unknown) => {
    await local?.close()
    throw cause
  })
  await phone?.start(async () =>
    handlerOf((await import("./phone/phone-app.js")).phoneApp(teams, hubProcess.dir, phone)),
  )
  hubProcess.url = listeners.url
  setPageUrl(networkUrls(listeners.url, host)[0] ?? listeners.url)

  const hub = { pid: process.pid, url: listeners.url, dir: hubProcess.dir, ...thisRelease() }
  const [socket, dir] = [local?.path ?? "", folder?.dir ?? ""]
  folder?.announce({ ...hub, dir, socket, token: hubProcess.localToken, host, isForeground, database }, listeners.port)
  isAnnounced = true
  log.info({ url: hub.url, version: hub.version, database: describeDatabase(database) }, "started")

  const stopWatchingFolder = folder?.onChange(stopIfDisplaced)
  const stopAsIdle = () => stop("it was idle")
  const idleWatch = isForeground ? null : watchForIdleness(teams, () => lastUse, stopAsIdle)
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop(`it got ${signal}`))
  process.on("uncaughtExceptionMonitor", (err) => log.error({ err }, "crashed"))

  const stopped = stopping.then(async (reason) => {
    stopWatchingFolder?.()
    idleWatch?.stop()
    const isStillOurs = folder?.isStillOurs() ?? true
    await teams.close()
    if (isStillOurs) log.info({ reason }, "stopped")
    folder?.withdraw()
    await Promise.all([listeners.close(), local?.close(), phone?.stop()])
    home?.lock.release()
    return reason
  })
  return { hub: { ...hub, phone: phone?.current ?? undefined }, stopped }
}

async function openTeams(
  home: Home | null,
  database: DatabaseChoice,
  { log, meter, ...page }: { log: Log; meter: Meter; pageUrl: Promise<string>; phone: PhoneListener | undefined },
): Promise<Teams> {
  const own = home && { settingsFile: home.settingsFile, dir: home.folder.dir, ...page }
  if (home && own && database === SQLITE) return openSqliteTeam(home.folder.database, { ...own, clock, log, meter })
  const { SharedTeams } = await import("./teams/shared-teams.js")
  return SharedTeams.open(database, { home: own, clock: syncedClock(), log, meter })
}
