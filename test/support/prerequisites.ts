import { existsSync, readdirSync } from "node:fs"
import { delimiter, join } from "node:path"

/** Looks on PATH, and where Debian keeps PostgreSQL's server programs. */
export function findProgram(name: string): string | undefined {
  const postgres = "/usr/lib/postgresql"
  const versions = existsSync(postgres) ? readdirSync(postgres).sort((a, b) => Number(b) - Number(a)) : []
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...versions.map((one) => join(postgres, one, "bin"))]
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path))
}

/** Whether to skip tests whose prerequisite is missing. A skip is announced, and in CI it is an error. */
export function skipWithout(what: string, isThere: unknown): boolean {
  if (isThere) return false
  if (process.env.CI) throw new Error(`CI must have ${what}, and may skip nothing.`)
  process.stderr.write(`\n!!! SKIPPING the tests that need ${what}, which this machine lacks.\n\n`)
  return true
}
