import fs from "node:fs"
import { dirname, join } from "node:path"
import { orNull } from "../../../core/errors.js"
import { explainFileError } from "../../../core/file-errors.js"
import { type DatabaseChoice, parseDatabase, SQLITE } from "../../../shared/local/database-choice.js"
import { type HubFile, hubFilePath } from "../../../shared/local/hub-file.js"

/** The files that a hub keeps, all readable by their owner only. */
export class StateFolder {
  readonly database: string
  readonly lock: string
  readonly log: string
  private readonly portFile: string
  private readonly databaseFile: string
  private choice: DatabaseChoice = SQLITE
  private socket = ""
  private fingerprint = ""

  constructor(readonly dir: string) {
    this.database = join(dir, "earshot.db")
    this.lock = join(dir, "hub.lock")
    this.log = join(dir, "hub.log")
    this.portFile = join(dir, "port")
    this.databaseFile = join(dir, "database")
    this.explainErrors(() => {
      fs.mkdirSync(dir, { recursive: true, mode: 0o700 })
      // EARSHOT_DIR may name a folder that holds other things, so only a new folder is made private.
      if (fs.readdirSync(dir).every((name) => name === "starting")) {
        fs.chmodSync(dir, 0o700)
        fs.writeFileSync(join(dir, ".gitignore"), "*\n", { mode: 0o600 })
      }
    })
  }

  lastPort(): number {
    const port = Number(orNull(() => fs.readFileSync(this.portFile, "utf8")))
    return Number.isInteger(port) && port > 0 && port < 65_536 ? port : 0
  }

  /** The last hub's database. A hook may lack $EARSHOT_DATABASE_URL, and must not start an empty team on SQLite. */
  lastDatabase(): DatabaseChoice {
    return fs.existsSync(this.databaseFile)
      ? parseDatabase(fs.readFileSync(this.databaseFile, "utf8"), this.databaseFile)
      : SQLITE
  }

  rememberDatabase(database: DatabaseChoice): void {
    this.choice = database
    if (database === SQLITE) fs.rmSync(this.databaseFile, { force: true })
    else this.explainErrors(() => fs.writeFileSync(this.databaseFile, database, { mode: 0o600 }))
  }

  /** Writes the hub file, by which clients find the hub. */
  announce(hub: HubFile, port: number): void {
    this.socket = hub.socket
    this.rememberDatabase(hub.database)
    this.explainErrors(() => {
      if (port !== this.lastPort()) fs.writeFileSync(this.portFile, String(port), { mode: 0o600 })
      // This write need not be atomic: the takeover removed the old file, and a partial one reads as no hub.
      fs.writeFileSync(hubFilePath(this.dir), JSON.stringify(hub), { mode: 0o600 })
    })
    this.fingerprint = this.currentFingerprint()
  }

  /** False once the hub's files were deleted, moved or replaced. Nobody would find what it stored after that. */
  isStillOurs(): boolean {
    return this.currentFingerprint() === this.fingerprint
  }

  /** Calls `listener` when a file of the hub's comes or goes. Returns a function that stops watching. */
  onChange(listener: () => void): () => void {
    const watching = new AbortController()
    const onEvent = (event: string) => event === "rename" && listener()
    // Watching fails when the system has run out of watches. That is tolerable, since every request checks too.
    orNull(() => fs.watch(this.dir, { signal: watching.signal }, onEvent).on("error", listener))
    return () => watching.abort()
  }

  /** Removes the hub file, unless a successor has replaced it. */
  withdraw(): void {
    if (this.isStillOurs()) fs.rmSync(hubFilePath(this.dir), { force: true })
  }

  private currentFingerprint(): string {
    const files = [this.lock, hubFilePath(this.dir)]
    if (this.choice === SQLITE) files.push(this.database)
    if (dirname(this.socket) === this.dir) files.push(this.socket)
    return files.map((file) => fs.statSync(file, { throwIfNoEntry: false })?.ino).join()
  }

  private explainErrors<Result>(work: () => Result): Result {
    try {
      return work()
    } catch (cause) {
      throw explainFileError(cause, this.dir)
    }
  }
}
