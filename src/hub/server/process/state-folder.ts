import {
  chmodSync,
  existsSync,
  type FSWatcher,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  watch,
  writeFileSync,
} from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { sha256 } from "../../../core/digest.js"
import { EarshotError } from "../../../core/errors.js"
import { explainFileError } from "../../../core/file-errors.js"
import { type DatabaseChoice, parseDatabase, SQLITE } from "../../../shared/local/database-choice.js"
import { type HubFile, hubFilePath } from "../../../shared/local/hub-file.js"

// The shortest limit on a socket's path is macOS's, 104 bytes.
const LONGEST_SOCKET_PATH = 100

/** The files that a hub keeps, all readable by their owner only. */
export class StateFolder {
  readonly database: string
  readonly lock: string
  readonly log: string
  readonly socket: string
  private readonly portFile: string
  private readonly choiceFile: string
  private choice: DatabaseChoice = SQLITE
  private identity = ""

  constructor(readonly dir: string) {
    this.database = join(dir, "earshot.db")
    this.lock = join(dir, "hub.lock")
    this.log = join(dir, "hub.log")
    this.portFile = join(dir, "port")
    this.choiceFile = join(dir, "database")
    this.socket = this.writing(() => {
      mkdirSync(dir, { recursive: true, mode: 0o700 })
      // EARSHOT_DIR may name a folder with other things in it, which is not ours to lock up.
      if (readdirSync(dir).every((name) => name === "starting")) {
        chmodSync(dir, 0o700)
        writeFileSync(join(dir, ".gitignore"), "*\n", { mode: 0o600 })
      }
      return socketPathFor(dir)
    })
  }

  lastPort(): number {
    try {
      const port = Number(readFileSync(this.portFile, "utf8"))
      return Number.isInteger(port) && port > 0 && port < 65_536 ? port : 0
    } catch {
      return 0
    }
  }

  /** A hook may lack the variable that names it, and must not start an empty team beside the real one. */
  lastDatabase(): DatabaseChoice {
    return existsSync(this.choiceFile) ? parseDatabase(readFileSync(this.choiceFile, "utf8"), this.choiceFile) : SQLITE
  }

  rememberDatabase(database: DatabaseChoice): void {
    this.choice = database
    if (database === SQLITE) rmSync(this.choiceFile, { force: true })
    else this.writing(() => writeFileSync(this.choiceFile, database, { mode: 0o600 }))
  }

  /** From here on clients can find the hub. */
  announce(hub: HubFile, port: number): void {
    this.rememberDatabase(hub.database)
    this.writing(() => {
      if (port !== this.lastPort()) writeFileSync(this.portFile, String(port), { mode: 0o600 })
      const draft = `${hubFilePath(this.dir)}.new`
      writeFileSync(draft, JSON.stringify(hub), { mode: 0o600 })
      renameSync(draft, hubFilePath(this.dir))
    })
    this.identity = this.currentIdentity()
  }

  /** False once its files were deleted, moved or replaced. What a hub wrote after that, nobody would find. */
  isStillOurs(): boolean {
    return this.currentIdentity() === this.identity
  }

  onChange(listener: () => void): () => void {
    const folders = process.platform === "win32" ? [this.dir] : [...new Set([this.dir, dirname(this.socket)])]
    const watchers = folders.flatMap((folder): FSWatcher[] => {
      try {
        return [watch(folder, (event) => event === "rename" && listener()).on("error", listener)]
      } catch {
        // The system has run out of watches. Every request looks too.
        return []
      }
    })
    return () => {
      for (const watcher of watchers) watcher.close()
    }
  }

  /** Removes the hub's announcement, unless it is a successor's by now. */
  withdraw(): void {
    if (this.isStillOurs()) rmSync(hubFilePath(this.dir), { force: true })
  }

  private currentIdentity(): string {
    const files = [
      ...(this.choice === SQLITE ? [this.database] : []),
      this.lock,
      hubFilePath(this.dir),
      ...(process.platform === "win32" ? [] : [this.socket]),
    ]
    return files.map((file) => statSync(file, { throwIfNoEntry: false })?.ino).join()
  }

  private writing<Result>(work: () => Result): Result {
    try {
      return work()
    } catch (cause) {
      throw explainFileError(cause, this.dir)
    }
  }
}

/** Each hub has a socket of its own, so that one that is leaving can't remove its successor's. */
function socketPathFor(dir: string): string {
  const name = `${sha256(dir).slice(0, 12)}-${process.pid}`
  if (process.platform === "win32") return String.raw`\\.\pipe\earshot-${name}`
  const beside = join(dir, `hub-${process.pid}.sock`)
  if (Buffer.byteLength(beside) <= LONGEST_SOCKET_PATH) return beside

  const uid = process.getuid?.()
  const folder = join(tmpdir().length < 55 ? tmpdir() : "/tmp", `earshot-${uid}`)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const stats = lstatSync(folder)
  if (stats.isDirectory() && stats.uid === uid && (stats.mode & 0o077) === 0) return join(folder, `${name}.sock`)
  throw new EarshotError(
    "forbidden",
    `${folder} is open to other users, so the hub's socket can't go there.`,
    "Remove it, or set TMPDIR.",
  )
}
