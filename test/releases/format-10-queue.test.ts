import { createHash } from "node:crypto"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { gunzipSync } from "node:zlib"
import { expect, onTestFinished, test } from "vitest"
import { importTeam } from "../../src/hub/store/import.js"
import { migrate } from "../../src/hub/store/migrate.js"
import { openSqlite } from "../../src/hub/store/sqlite.js"
import { newDatabase, onEachDatabase } from "../support/databases.js"
import { temporaryFolder } from "../support/temporary-folder.js"
import { linesOf } from "./sample-team.js"

// The fixture has no mail under a lease, so these tests put its queue under one before they open it.
const LEASED = { attempts: 2, failures: 1, holder: "reader", lease_until: 1_900_000_000_000, note: '"Your part"' }
const EARLIER_ATTEMPTS = 3

const read = (name: string) => gunzipSync(readFileSync(join(import.meta.dirname, "formats", "10", name)))

const exported = read("export.jsonl.gz")
  .toString()
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
const rowsOf = (name: string) => exported.filter(({ table }) => table === name).map(({ row }) => row)

async function expectMerged(database) {
  const rows = await database.read((connection) =>
    connection.query("select * from deliveries order by recipient, message"),
  )
  const merged = { ...LEASED, attempts: EARLIER_ATTEMPTS + LEASED.attempts, earlier_attempts: EARLIER_ATTEMPTS }
  expect(rowsOf("queue").length).toBeGreaterThan(3)
  expect(rows.filter(({ pending }) => pending)).toMatchObject(rowsOf("queue").map((row) => ({ ...row, ...merged })))
  expect(rows).toHaveLength(rowsOf("deliveries").length)
}

onEachDatabase((dialect) => {
  test("migrating keeps the leases, attempts and notes of format 10's queue", async () => {
    const path = join(temporaryFolder(), "earshot.db")
    writeFileSync(path, read("sqlite.db.gz"))
    const database = dialect === "sqlite" ? openSqlite(path) : (await newDatabase(dialect))()
    onTestFinished(() => database.close())
    const assignments = Object.entries(LEASED).map(([column, value]) => `${column} = '${value}'`)
    await database.write(async (connection) => {
      if (dialect === "postgres") await connection.script(read("postgres.sql.gz").toString())
      await connection.script(`update queue set ${assignments}; update deliveries set attempts = ${EARLIER_ATTEMPTS}`)
    })
    await migrate(database)
    await expectMerged(database)
  })

  test("importing keeps them too", async () => {
    const changes = { queue: LEASED, deliveries: { attempts: EARLIER_ATTEMPTS } }
    const body = exported
      .slice(0, -1)
      .map((line) => (line.row ? { ...line, row: { ...line.row, ...changes[line.table] } } : line))
      .map((line) => `${JSON.stringify(line)}\n`)
      .join("")
    const end = { ...exported.at(-1), sha256: createHash("sha256").update(body).digest("hex") }
    const database = (await newDatabase(dialect))()
    onTestFinished(() => database.close())
    await importTeam(database, linesOf(body + JSON.stringify(end)), { name: (name) => name, settings: () => null })
    await expectMerged(database)
  })
})
