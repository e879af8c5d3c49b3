import type { TeamRow } from "./tables.js"

/** In `table_revisions`, stands for every table. */
export const ALL_TABLES = "*"

interface Entry {
  value: unknown
  tables: readonly string[]
  /** The team's revision at which the value was current. */
  asOf: number
}

/**
 * Values loaded from a team's tables. Each stays valid until a commit changes one of the tables that it came from. The
 * team's row has a revision for each table, so that holds across hubs.
 */
export class TableCache {
  private readonly entries = new Map<unknown, Entry>()
  private parsed: { text: string; revisions: Record<string, number> } | undefined

  get(key: unknown, team: TeamRow): Entry | undefined {
    const entry = this.entries.get(key)
    return entry && this.isCurrent(entry, team) ? entry : undefined
  }

  set(key: unknown, entry: Entry): Entry {
    this.entries.set(key, entry)
    return entry
  }

  /** Keeps the writer's entries valid over its own commit, since it changes the values along with the rows. */
  advance(before: TeamRow, revision: number): void {
    for (const [key, entry] of this.entries) {
      if (this.isCurrent(entry, before)) entry.asOf = revision
      else this.entries.delete(key)
    }
  }

  clear(): void {
    this.entries.clear()
  }

  private isCurrent({ tables, asOf }: Entry, { revision, table_revisions: text }: TeamRow): boolean {
    if (asOf >= revision) return asOf === revision
    if (this.parsed?.text !== text) this.parsed = { text, revisions: JSON.parse(text) }
    const { revisions } = this.parsed
    const isUnchanged = (table: string) => (revisions[table] ?? 0) <= asOf
    return isUnchanged(ALL_TABLES) && tables.every(isUnchanged)
  }
}

export function withTablesChanged({ table_revisions }: TeamRow, tables: Iterable<string>, revision: number): string {
  const revisions: Record<string, number> = JSON.parse(table_revisions)
  for (const table of tables) revisions[table] = revision
  return JSON.stringify(revisions)
}
