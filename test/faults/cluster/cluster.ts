import { execFile } from "node:child_process"
import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs"
import { dirname, join } from "node:path"
import { pathToFileURL } from "node:url"
import { promisify } from "node:util"
import type { Client, connect } from "../../../src/agent/sdk/index.js"
import { SqliteFile } from "../../../src/core/sqlite.js"
import type { TeamPlan } from "../history.js"
import { findTraces, findTracesInTables, type Query, type Records, readRecords, type Trace } from "../records.js"
import { type Command, freePort, HubProcess } from "./hub-process.js"
import { Postgres, postgresUrl, SOCKET_NAME } from "./postgres.js"
import { HubProxy, PostgresProxy } from "./proxies.js"
import { SmallDisk } from "./small-disk.js"

export interface ClusterOptions {
  database: "sqlite" | "postgres"
  /** The folder of the built package. */
  dist: string
  /** A different build to use for the hubs and the SDK, after `dist` has created the teams. */
  underTest?: { command: string; sdk: string }
  hubs: number
  /** Without proxies, clients reach the hubs and hubs the database directly. */
  hasProxies: boolean
  /** Whether SQLite's file is on a disk that can be filled. */
  hasSmallDisk?: boolean
}

export interface ClusterNode {
  hub: HubProcess
  clientProxy?: HubProxy
  databaseProxy?: PostgresProxy
}

/** The hubs, database and proxies of one run, in their own folder and environment. */
export class Cluster {
  // The path is short because it holds sockets, whose paths are limited in length.
  readonly dir = mkdtempSync("/tmp/earshot-faults-")
  readonly nodes: ClusterNode[] = []
  /** Problems that no fault explains, such as a hub that exited by itself. Each counts as a violation. */
  readonly incidents: string[] = []
  postgres?: Postgres
  disk?: SmallDisk
  private readonly tokens = new Map<string, string>()
  private sdk: { connect: typeof connect }

  constructor(private readonly options: ClusterOptions) {
    process.once("exit", this.destroy)
  }

  async start(teams: TeamPlan[]): Promise<void> {
    const { database, dist, underTest, hubs, hasSmallDisk } = this.options
    this.sdk = await import(pathToFileURL(underTest?.sdk ?? join(dist, "sdk.js")).href)
    // Under root, PostgreSQL runs as another user.
    chmodSync(this.dir, 0o711)
    if (database === "postgres") this.postgres = new Postgres(join(this.dir, "postgres"))
    else if (hasSmallDisk) this.disk = new SmallDisk(join(this.dir, "disk"))
    await this.postgres?.create()
    await this.disk?.mount()
    for (const team of teams) await this.createTeam(team)
    for (let index = 0; index < hubs; index++)
      await this.addNode(join(this.dir, this.postgres ? `hub${index}` : teams[0].name))
    await Promise.all(this.nodes.map(({ hub }) => hub.start()))
  }

  /** Connects a client that knows every hub, and tries the one with the index `first` first. */
  connect(team: string, member: string, first: number): Promise<Client> {
    const urls = this.nodes.map(({ clientProxy, hub }) => (clientProxy ?? hub).url)
    const url = urls.map((_, index) => urls[(first + index) % urls.length]).join(",")
    return this.sdk.connect({ url, token: this.tokens.get(`${team} ${member}`), as: member, cwd: this.dir })
  }

  async stopHubs(): Promise<void> {
    await Promise.all(this.nodes.map(({ hub }) => hub.stop("SIGTERM")))
  }

  async recordsOf(teams: string[]): Promise<Records[]> {
    const read = async (query: Query, tables: string, onDisk: Trace[] = []) => {
      const traces = [...(await findTracesInTables(query, tables)), ...onDisk]
      const all: Records[] = []
      for (const team of teams) all.push(await readRecords(query, team, traces))
      return all
    }
    // PostgreSQL keeps old rows in its files until its own vacuum reuses them, so only its tables are searched.
    if (this.postgres)
      return read(this.postgres.query, "select tablename as name from pg_tables where schemaname = current_schema")

    const state = join(this.dir, "state")
    const filter = (path: string) => !statSync(path).isSocket()
    if (this.disk) cpSync(join(this.disk.hostPath, "state"), state, { recursive: true, filter })
    const onDisk = readdirSync(state, { recursive: true, encoding: "utf8" })
      .filter((name) => statSync(join(state, name)).isFile())
      .flatMap((name) => findTraces(`the file ${name}`, readFileSync(join(state, name), "latin1")))
    const file = new SqliteFile(join(state, "earshot.db"))
    const tables = "select name from sqlite_master where type = 'table'"
    return read(async (sql) => file.all(sql), tables, onDisk).finally(() => file.close())
  }

  /** Kills every process that the cluster started, and removes its folder. */
  destroy = (): void => {
    process.off("exit", this.destroy)
    for (const { hub, clientProxy, databaseProxy } of this.nodes) {
      hub.destroy()
      clientProxy?.close()
      databaseProxy?.close()
    }
    this.postgres?.destroy()
    this.disk?.destroy()
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 })
  }

  private commandFor(cwd: string, script: string, ...args: string[]): Command {
    const env = {
      HOME: this.dir,
      TMPDIR: this.dir,
      PATH: [dirname(process.execPath), "/usr/local/bin", "/usr/bin", "/bin"].join(":"),
      ...(!this.postgres && { EARSHOT_DIR: join(this.disk?.path ?? this.dir, "state") }),
    }
    return { argv: [...(this.disk?.enter(cwd) ?? []), process.execPath, script, ...args], cwd, env }
  }

  /** Creates a team as a user would: the first command starts a hub, which issues the tokens and is then stopped. */
  private async createTeam(plan: TeamPlan): Promise<void> {
    const { name, agents, rooms = {}, lease, reply, nudge, silent, settings } = plan
    const folder = join(this.dir, name)
    const members = Object.fromEntries(Object.entries(agents).map(([agent, groups]) => [agent, { groups }]))
    const timing = Object.fromEntries(
      Object.entries({ lease, reply, nudge, silent }).map(([name, time]) => [name, time && `${time}ms`]),
    )
    const rules = plan.rules?.map(({ word, ...then }) => ({ when: { contains: word }, then }))
    mkdirSync(folder)
    writeFileSync(join(folder, "earshot.yaml"), JSON.stringify({ name, members, timing, rules, ...settings }))
    const earshot = async (...args: string[]) => {
      const { argv, cwd, env } = this.commandFor(folder, join(this.options.dist, "earshot.cjs"), ...args, "--json")
      // On a busy machine, a hub can be slow enough to be mistaken for frozen.
      env.EARSHOT_HUB_TIMEOUT = "2m"
      if (this.postgres) env.EARSHOT_DATABASE_URL = postgresUrl(this.postgres.dir)
      return JSON.parse((await promisify(execFile)(argv[0], argv.slice(1), { cwd, env })).stdout)
    }
    try {
      const { url, token } = await earshot("token", "create", "human")
      this.tokens.set(`${name} human`, token)
      const human = await this.sdk.connect({ url, token, as: "human", cwd: folder })
      const makeToken = async (agent: string) =>
        this.tokens.set(`${name} ${agent}`, (await human.call("createToken", { name: agent })).token)
      await Promise.all(Object.keys(agents).map(makeToken))
      for (const [room, members] of Object.entries(rooms)) await human.call("createRoom", { name: room, members })
    } finally {
      await earshot("stop")
    }
  }

  private async addNode(folder: string): Promise<void> {
    const { dist, underTest, hasProxies } = this.options
    const { postgres } = this
    mkdirSync(folder, { recursive: true })
    const database = postgres ? ["--database", postgresUrl(hasProxies ? folder : postgres.dir)] : []
    const command = this.commandFor(folder, underTest?.command ?? join(dist, "earshot.cjs"), "serve", ...database)
    const node: ClusterNode = { hub: new HubProcess(await freePort(), command, (what) => this.incidents.push(what)) }
    this.nodes.push(node)
    if (!hasProxies) return
    node.clientProxy = await new HubProxy({ host: "127.0.0.1", port: node.hub.port }).listen()
    if (postgres)
      node.databaseProxy = await new PostgresProxy({ path: join(postgres.dir, SOCKET_NAME) }).listen(
        join(folder, SOCKET_NAME),
      )
  }
}
