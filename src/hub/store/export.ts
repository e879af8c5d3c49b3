import { createHash } from "node:crypto"
import { type ExportFooter, type ExportHeader, NOT_EXPORTED } from "../../contract/export-format.js"
import { teamTables } from "./catalogue.js"
import type { Database } from "./database.js"
import { FORMAT } from "./migrate.js"
import { rowWithoutWords } from "./printed-words.js"
import { readTeamRow } from "./team-row.js"

/** Writes one committed state of a team as JSON lines. It waits for each `write`, so a slow reader slows the export. */
export function exportTeam(database: Database, team: number, write: (text: string) => Promise<void>): Promise<void> {
  const hash = createHash("sha256")
  const writeLines = (values: object[]) => {
    const text = values.map((value) => `${JSON.stringify(value)}\n`).join("")
    hash.update(text)
    return write(text)
  }
  return database.read(
    async (connection) => {
      const { name, head_seq, head_hash, alive_at, expected_by, pruned_seq, paused } = await readTeamRow(
        connection,
        team,
      )
      const head = { name, head_seq, head_hash, alive_at, expected_by, pruned_seq, paused }
      await writeLines([{ earshot: "export", format: FORMAT, team: head } satisfies ExportHeader])
      const counts: ExportFooter["end"] = {}
      for (const { name: table, columns, key } of await teamTables(connection)) {
        if (NOT_EXPORTED.includes(table)) continue
        const select = `select ${columns.map(({ name }) => name).join()} from ${table} where team = ${team} order by ${key.join()}`
        for await (const rows of connection.stream(select)) {
          counts[table] = (counts[table] ?? 0) + rows.length
          await writeLines(rows.map((row) => ({ table, row: rowWithoutWords(table, row) })))
        }
      }
      await write(`${JSON.stringify({ end: counts, sha256: hash.digest("hex") } satisfies ExportFooter)}\n`)
    },
    { isLong: true },
  )
}
