import type { Environment } from "../../core/environment.js"
import { EarshotError, errorCode } from "../../core/errors.js"
import { locateTeam, type TeamLocation } from "./location.js"

export const SQLITE = "sqlite"

export type DatabaseChoice = typeof SQLITE | `postgres${string}`

/** Undefined if neither `--database` nor the environment names one. */
export function chosenDatabase(env: Environment, option?: string): DatabaseChoice | undefined {
  if (option !== undefined) return parseDatabase(option, "--database")
  return env.EARSHOT_DATABASE_URL?.trim() ? parseDatabase(env.EARSHOT_DATABASE_URL, "EARSHOT_DATABASE_URL") : undefined
}

export function parseDatabase(written: string, source: string): DatabaseChoice {
  const [, scheme, rest] = /^(sqlite$|postgres(?:ql)?:\/\/)(.*)$/i.exec(written.trim()) ?? []
  if (scheme) return scheme.includes(":") ? `postgres://${rest}` : SQLITE
  // The error doesn't repeat the value, which may hold a password.
  throw new EarshotError(
    "usage",
    `${source} names no database that earshot knows.`,
    "Give an address such as postgres://USER:PASSWORD@HOST/NAME, or the word sqlite.",
  )
}

/** Like `locateTeam`, but null if there is no team and the database is PostgreSQL, which needs no repository. */
export function locateTeamFor(
  database: DatabaseChoice | undefined,
  cwd: string,
  env: Environment,
): TeamLocation | null {
  try {
    return locateTeam(cwd, env)
  } catch (cause) {
    if (errorCode(cause) === "no_team" && (database ?? SQLITE) !== SQLITE) return null
    throw cause
  }
}

/** Names the database without its user, password and options. */
export function describeDatabase(database: DatabaseChoice): string {
  return database === SQLITE ? "SQLite" : `PostgreSQL at ${database.replace(/^postgres:\/\/(.*@)?|\?.*$/g, "")}`
}
