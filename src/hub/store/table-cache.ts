import type { TeamRow } from "./tables.js"

/** In `table_revisions`, stands for every table. */
export const ALL_TABLES = "*"

interface Entry {
  value: unknown
  tables: readonly string[]
  /** The team's revision at which it was true. */
  asOf: number
}

/** What was loaded from a team's tables, for as long as no hub has changed those tables. */
export class TableCache {
  private readonly entries = new Map<unknown, Entry>()
  private parsed: { text: string; revisions: Record<string, number> } | undefined

  recall(key: unknown, team: TeamRow): Entry | undefined {
    const entry = this.entries.get(key)
    return entry && this.isTrue(entry, team) ? entry : undefined
  }

  keep(key: unknown, entry: Entry): Entry {
    this.entries.set(key, entry)
    return entry
  }

  /** For the writer, which has changed the values along with the rows. `before` is the team as it found it. */
  advance(before: TeamRow, revision: number): void {
    for (const [key, entry] of this.entries) {
      if (this.isTrue(entry, before)) entry.asOf = revision
      else this.entries.delete(key)
    }
  }

  clear(): void {
    this.entries.clear()
  }

  private isTrue({ tables, asOf }: Entry, { revision, table_revisions: text }: TeamRow): boolean {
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
