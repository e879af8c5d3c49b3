import { EarshotError } from "../../core/errors.js"
import type { Connection, Database, Dialect } from "./database.js"
import { mail } from "./migrations/001-mail.js"
import { sessions } from "./migrations/002-sessions.js"
import { work } from "./migrations/003-work.js"
import { character } from "./migrations/004-character.js"
import { routing } from "./migrations/005-routing.js"
import { briefing } from "./migrations/006-briefing.js"
import { page } from "./migrations/007-page.js"
import { runners } from "./migrations/008-runners.js"
import { joining } from "./migrations/009-joining.js"
import { hubs } from "./migrations/010-hubs.js"
import { repairs } from "./migrations/011-repairs.js"

/** A migration's number is its position in this list. A released migration is never edited. */
const MIGRATIONS: ((dialect: Dialect) => string)[] = [
  mail,
  sessions,
  work,
  character,
  routing,
  briefing,
  page,
  runners,
  joining,
  hubs,
  repairs,
]

const MIGRATION_LOCK = 0x6561_7273

/** The format that this release writes. */
export const FORMAT = MIGRATIONS.length

/** Of hubs that start together, one migrates and the others wait for it. */
export function migrate(database: Database): Promise<void> {
  return database.write(migrateOn, { isLong: true })
}

async function migrateOn(connection: Connection): Promise<void> {
  const isShared = connection.dialect === "postgres"
  if (isShared) await connection.script(`select pg_advisory_xact_lock(${MIGRATION_LOCK})`)
  const applied = await formatOf(connection)
  refuseNewerFormat(applied)
  // Every transaction begins at this table. So older hubs finish what they are doing, and then find the new format.
  if (isShared && applied > 0 && applied < FORMAT) await connection.script("lock table teams")
  for (const [index, migration] of MIGRATIONS.entries()) {
    if (index < applied) continue
    await connection.script(migration(connection.dialect))
    await connection.script(`insert into migrations (number) values (${index + 1})`)
  }
}

export function refuseNewerFormat(format: number): void {
  if (format <= FORMAT) return
  throw new EarshotError(
    "database_newer",
    `the database was written by a newer earshot (format ${format}; this one reads up to ${FORMAT}). It was left as it is.`,
    "Upgrade earshot.",
  )
}

async function formatOf(connection: Connection): Promise<number> {
  await connection.script("create table if not exists migrations (number integer primary key)")
  const [latest] = await connection.query<{ number: number | null }>("select max(number) as number from migrations")
  return latest?.number ?? 0
}
