import { execFileSync } from "node:child_process"
import { chownSync, mkdtempSync, realpathSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { findProgram, skipWithout } from "./prerequisites.js"

/** A global setup that starts one real PostgreSQL for the whole run, on a socket in a temporary folder. */
export default function setup({ provide }) {
  const initdb = findProgram("initdb")
  if (skipWithout("PostgreSQL", initdb)) return provide("postgres", null)

  const dir = mkdtempSync("/tmp/earshot-pg-")
  const owner = unprivilegedUser()
  if (owner) chownSync(dir, owner.uid, owner.gid)
  const run = (program, ...args) =>
    execFileSync(join(dirname(realpathSync(initdb)), program), args, { ...owner, cwd: dir, stdio: "pipe" })
  const data = join(dir, "data")
  run("initdb", "-D", data, "-U", "earshot", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
  const serverOptions = `-k ${dir} -c listen_addresses='' -c max_connections=400`
  run("pg_ctl", "-D", data, "-w", "-l", join(dir, "log"), "-o", serverOptions, "start")
  provide("postgres", `postgres://earshot@/postgres?host=${dir}`)

  return () => {
    run("pg_ctl", "-D", data, "-w", "-m", "immediate", "stop")
    rmSync(dir, { recursive: true, force: true })
  }
}

/** PostgreSQL and PgBouncer refuse to run as root. Undefined if the tests don't. */
export function unprivilegedUser() {
  return process.getuid?.() === 0 ? { uid: idOfNobody("-u"), gid: idOfNobody("-g") } : undefined
}

function idOfNobody(flag: string): number {
  return Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }))
}
