import type { Database } from "./database.js"

const MIN_PAGES = 8

const GROWN = `select oid::regclass::text as name from pg_class
  where relnamespace = current_schema()::regnamespace and relkind = 'r' and pg_has_role(relowner, 'usage')
  and pg_relation_size(oid) / current_setting('block_size')::int > greatest(2 * relpages, ${MIN_PAGES})`

/**
 * Analyzes the tables that have doubled. The plan for a table that PostgreSQL believes nearly empty may read all of a
 * team's rows to find one, and autovacuum looks only once a minute.
 */
export async function analyzeGrownTables(database: Database): Promise<void> {
  const grown = await database.read((connection) => connection.query<{ name: string }>(GROWN))
  if (grown.length === 0) return
  const names = grown.map(({ name }) => name).join(", ")
  await database.write((connection) => connection.script(`analyze (skip_locked) ${names}`), { isLong: true })
}
