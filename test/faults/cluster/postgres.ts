import { execFile, execFileSync } from "node:child_process"
import { chownSync, mkdirSync, realpathSync } from "node:fs"
import { dirname, join } from "node:path"
import { promisify } from "node:util"
import pg from "pg"
import { findProgram } from "../../support/prerequisites.js"
import type { Query } from "../records.js"

export const SOCKET_NAME = ".s.PGSQL.5432"

const types = new pg.TypeOverrides()
types.setTypeParser(pg.types.builtins.INT8, Number)

export function postgresUrl(socketFolder: string): string {
  return `postgres://earshot@/postgres?host=${socketFolder}`
}

/** A PostgreSQL server that a run may crash. It has the default settings, and listens on a socket in `dir`. */
export class Postgres {
  private readonly programs: string
  private readonly options: { cwd: string; uid?: number; gid?: number }

  constructor(readonly dir: string) {
    const initdb = findProgram("initdb")
    if (!initdb) throw new Error("PostgreSQL's initdb was not found. Install the server, or put its programs on PATH.")
    this.programs = dirname(realpathSync(initdb))
    this.options = { cwd: dir }
    mkdirSync(dir, { mode: 0o700 })
    if (process.getuid() !== 0) return
    // PostgreSQL refuses to run as root.
    const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" })))
    chownSync(dir, uid, gid)
    Object.assign(this.options, { uid, gid })
  }

  async create(): Promise<void> {
    await this.run("initdb", "-U", "earshot", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
    await this.start()
  }

  async start(): Promise<void> {
    await this.run("pg_ctl", "-w", "-t", "300", "-l", "log", "-o", `-k ${this.dir} -c listen_addresses=''`, "start")
  }

  /** `immediate` is a crash: the next start recovers from the write-ahead log. */
  async stop(mode: "fast" | "immediate"): Promise<void> {
    await this.run("pg_ctl", "-w", "-t", "300", "-m", mode, "stop")
  }

  /** Synchronous, so that it also works in an `exit` handler. */
  destroy(): void {
    try {
      const args = ["-D", "data", "-m", "immediate", "stop"]
      execFileSync(join(this.programs, "pg_ctl"), args, { ...this.options, stdio: "ignore" })
    } catch {
      // The server wasn't running.
    }
  }

  query: Query = async (sql) => {
    const client = new pg.Client({ connectionString: postgresUrl(this.dir), types }).on("error", () => {})
    await client.connect()
    return (await client.query(sql).finally(() => client.end())).rows
  }

  private run(program: string, ...args: string[]) {
    return promisify(execFile)(join(this.programs, program), ["-D", "data", ...args], this.options)
  }
}
