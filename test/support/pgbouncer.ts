import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { inject, onTestFinished } from "vitest"
import { startDaemon } from "./daemons.js"
import { administer, newSchema } from "./databases.js"
import { unprivilegedUser } from "./postgres-server.js"
import { findProgram } from "./prerequisites.js"

/** Debian keeps it in /usr/sbin, which only root has on its PATH. */
export const PGBOUNCER = findProgram("pgbouncer") ?? findProgram("../sbin/pgbouncer")

/** A real PgBouncer in front of an empty schema, with its defaults but for `settings`. */
export async function startPgBouncer(settings: Record<string, string | number>) {
  const { name, url: direct } = await newSchema()
  // A role's search path begins with the schema of its own name.
  await administer(`create role ${name} login superuser`)
  const server = /host=(.*)/.exec(inject("postgres"))[1]
  // The path of a socket must be short, and PgBouncer's user must be able to make it.
  const dir = mkdtempSync("/tmp/earshot-pgb-")
  chmodSync(dir, 0o777)
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }))
  const [file, users] = [join(dir, "pgbouncer.ini"), join(dir, "users")]
  writeFileSync(users, '"earshot" "sesame"\n')
  const configure = (own) => {
    const all = { unix_socket_dir: dir, auth_type: "scram-sha-256", auth_file: users, ...own }
    const database = `shop = host=${server} dbname=postgres user=${name}`
    const lines = Object.entries(all).map((entry) => entry.join(" = "))
    writeFileSync(file, ["[databases]", database, "[pgbouncer]", ...lines, ""].join("\n"))
  }
  configure(settings)
  const daemon = await startDaemon([PGBOUNCER, file], { path: join(dir, ".s.PGSQL.6432") }, unprivilegedUser())
  return {
    url: `postgres://earshot:sesame@/shop?host=${dir}&port=6432`,
    direct,
    reload(changed) {
      configure(changed)
      daemon.kill("SIGHUP")
    },
  }
}
