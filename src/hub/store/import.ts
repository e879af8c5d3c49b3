import { createHash } from "node:crypto"
import {
  type ExportCounts,
  type ExportFooter,
  type ExportHeader,
  exportCounts,
  NOT_EXPORTED,
} from "../../contract/export-format.js"
import { EarshotError, errorCode, errorMessage } from "../../core/errors.js"
import { isRecord } from "../../core/json.js"
import { oneLine, quoted } from "../../core/text.js"
import { type Column, type Table, teamTables } from "./catalogue.js"
import type { Connection, Database, Step } from "./database.js"
import { mergeQueueRow, QUEUE_TABLE } from "./import-format-10.js"
import { FORMAT, migrate } from "./migrate.js"
import { ALL_TABLES } from "./table-cache.js"
import { blankTeamRow, findOrCreateTeamOn, readTeamRow, saveTeamRow } from "./team-row.js"

const MAX_ROWS_PER_INSERT = 500
const MAX_CHARACTERS_PER_INSERT = 4_000_000

export interface ImportTarget {
  /** The team's name in this database, given the one that it had. */
  name(exported: string): string
  /** The team's stored settings files, given the exported ones. Null for none. */
  settings(exported: string | null): string | null
}

/** Makes a team from an export's lines, in one transaction. It replaces a team only if that has no mail and no tasks. */
export async function importTeam(
  database: Database,
  lines: AsyncIterable<string>,
  target: ImportTarget,
): Promise<ExportCounts & { name: string; head: string }> {
  const reader = new ExportReader(lines)
  const head = parseHead(await reader.next())
  const name = target.name(head.team.name)
  await migrate(database)
  return database.write(
    async (connection) => {
      const id = await findOrCreateTeamOn(connection, name)
      const tables = await teamTables(connection)
      const revision = (await readTeamRow(connection, id, { lock: true })).revision + 1
      await clearTeam(connection, id, tables)
      const exported = head.format < 11 ? [...tables, QUEUE_TABLE] : tables
      const { counts, settings } = await copyRows(connection, id, reader, exported)
      const files = target.settings(settings)
      if (files !== null) await connection.run({ table: "settings", rows: [{ team: id, files }] })
      const table_revisions = JSON.stringify({ [ALL_TABLES]: revision })
      const row = { ...blankTeamRow(id, name), ...head.team, id, revision, table_revisions }
      await connection.run(saveTeamRow.bind(connection.dialect, id, row))
      return { ...exportCounts(counts), name, head: row.head_hash }
    },
    { isLong: true },
  )
}

class ExportReader {
  number = 0
  length = 0
  private readonly lines: AsyncIterator<string>
  private readonly hash = createHash("sha256")

  constructor(lines: AsyncIterable<string>) {
    this.lines = lines[Symbol.asyncIterator]()
  }

  /** Null at the end of the file. */
  async next(): Promise<Record<string, unknown> | null> {
    for (let read = await this.lines.next(); !read.done; read = await this.lines.next()) {
      this.number++
      const line = read.value.trim()
      if (!line) continue
      const value = parseObject(line)
      if (!value) throw this.length === 0 ? notAnExport() : this.damaged("it is not a whole JSON object")
      this.length = line.length
      if (!("end" in value)) this.hash.update(`${line}\n`)
      return value
    }
    return null
  }

  async checkEnd({ sha256 }: Record<string, unknown>): Promise<void> {
    if (sha256 !== this.hash.digest("hex"))
      throw this.damaged("the checksum is wrong, so a line was changed or left out")
    for (let read = await this.lines.next(); !read.done; read = await this.lines.next())
      if (read.value.trim()) throw this.damaged("there is more after this, which should be its last line")
  }

  damaged(why: string): EarshotError {
    return new EarshotError(
      "invalid_input",
      `the export is damaged at line ${this.number}: ${why}. Nothing was imported.`,
      "Copy the file again, or make a new export.",
    )
  }
}

function parseObject(line: string): Record<string, unknown> | null {
  try {
    const value: unknown = JSON.parse(line)
    return isRecord(value) ? value : null
  } catch {
    return null
  }
}

function notAnExport(): EarshotError {
  return new EarshotError("invalid_input", "this file is not an export of a team.", "earshot export FILE makes one.")
}

function parseHead(first: Record<string, unknown> | null): ExportHeader {
  const { earshot, format, team } = first ?? {}
  if (earshot !== "export" || typeof format !== "number" || !isRecord(team)) throw notAnExport()
  if (format > FORMAT) {
    const message = `a newer earshot made this export (format ${format}; this one reads up to ${FORMAT}).`
    throw new EarshotError("database_newer", message, "Upgrade earshot.")
  }
  const { name, head_hash, head_seq, alive_at, expected_by, pruned_seq, paused } = team
  const numbers = [head_seq, alive_at, expected_by ?? 0, pruned_seq, paused]
  if (![name, head_hash].every((text) => fits(text, "text")) || !numbers.every(Number.isSafeInteger))
    throw notAnExport()
  const known = { name, head_hash, head_seq, alive_at, expected_by: expected_by ?? null, pruned_seq, paused }
  return { earshot, format, team: known as ExportHeader["team"] }
}

async function clearTeam(connection: Connection, team: number, tables: Table[]): Promise<void> {
  for (const table of ["messages", "tasks"]) {
    if ((await connection.query(`select 1 from ${table} where team = ${team} limit 1`)).length === 0) continue
    throw new EarshotError(
      "conflict",
      `the team here has ${table} already, which an import would replace. Nothing was imported.`,
      "Import into a new repository or database, or under another name in earshot.yaml.",
    )
  }
  for (const { name } of tables) await connection.script(`delete from ${name} where team = ${team}`)
}

async function copyRows(connection: Connection, team: number, reader: ExportReader, tables: Table[]) {
  const counts: ExportFooter["end"] = {}
  let settings: string | null = null
  let batch = { shape: "", table: "", rows: [] as object[], characters: 0 }
  const run = (step: Step) => connection.run(step).catch((cause) => explain(cause, reader))
  const flush = async () => {
    if (batch.rows.length > 0) await run(batch)
    batch = { ...batch, rows: [], characters: 0 }
  }

  for (let line = await reader.next(); line; line = await reader.next()) {
    if ("end" in line) {
      await reader.checkEnd(line)
      await flush()
      return { counts, settings }
    }
    const { table, row } = parseRow(line, tables, reader)
    counts[table] = (counts[table] ?? 0) + 1
    if (table === "settings") {
      settings = String(row.files)
      continue
    }
    if (table === QUEUE_TABLE.name) {
      await flush()
      await run(mergeQueueRow(connection.dialect, team, row))
      continue
    }
    const shape = `${table} ${Object.keys(row)}`
    if (
      shape !== batch.shape ||
      batch.rows.length === MAX_ROWS_PER_INSERT ||
      batch.characters > MAX_CHARACTERS_PER_INSERT
    ) {
      await flush()
      batch = { shape, table, rows: [], characters: 0 }
    }
    batch.rows.push({ team, ...row })
    batch.characters += reader.length
  }
  throw reader.damaged("the file ends here, so it was cut short")
}

/** The names of tables and columns go into SQL, so only those that the database has are accepted. */
function parseRow({ table: name, row }: Record<string, unknown>, tables: Table[], reader: ExportReader) {
  const table = tables.find((known) => known.name === name && !NOT_EXPORTED.includes(known.name))
  if (!table || !isRecord(row)) throw reader.damaged("it is no row of a known table")
  for (const [field, value] of Object.entries(row)) {
    const column = table.columns.find((known) => known.name === field)
    if (!column) throw reader.damaged(`${table.name} has no column ${quoted(field)}`)
    if (value !== null && !fits(value, column.type)) throw reader.damaged(`${table.name}.${field} has the wrong type`)
  }
  return { table: table.name, row }
}

function fits(value: unknown, type: Column["type"]): boolean {
  if (type === "text") return typeof value === "string" && !value.includes("\0") && value.isWellFormed()
  return type === "whole" ? Number.isSafeInteger(value) : Number.isFinite(value)
}

function explain(cause: unknown, reader: ExportReader): never {
  if (cause instanceof EarshotError) throw cause
  if (errorCode(cause) === "23505" && errorMessage(cause).includes("tokens_pkey")) {
    throw new EarshotError(
      "conflict",
      "another team in this database has the same tokens, so this team is here already. Nothing was imported.",
      "For a copy, use another database.",
    )
  }
  throw reader.damaged(`the database refuses a row just before it (${oneLine(errorMessage(cause), 120)})`)
}
