import { readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { interceptCommits, newDatabase, onEachDatabase } from "../../../test/support/databases.js"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { migrate } from "./migrate.js"
import { openSqlite } from "./sqlite.js"
import { findOrCreateTeam } from "./team-row.js"

const run = (database, statement) => database.write((connection) => connection.query(statement))

onEachDatabase((dialect) => {
  async function emptyDatabase() {
    const database = (await newDatabase(dialect))()
    onTestFinished(() => database.close())
    return database
  }

  test("hubs that start together migrate once and agree on the team, and migrating again loses nothing", async () => {
    const database = await emptyDatabase()
    const start = () => migrate(database).then(() => findOrCreateTeam(database, "shop"))
    expect(await Promise.all([start(), start(), start()])).toEqual([1, 1, 1])
    await migrate(database)
    expect(await run(database, "select name from teams")).toEqual([{ name: "shop" }])
  })

  test("a migration that fails leaves nothing behind, and can be run again", async () => {
    const database = await emptyDatabase()
    const mend = interceptCommits(database, () => Promise.reject(new Error("power cut")))
    await expect(migrate(database)).rejects.toThrow("power cut")
    mend()
    await expect(run(database, "select * from teams")).rejects.toThrow(/teams/)
    await migrate(database)
    expect(await run(database, "select * from teams")).toEqual([])
  })

  test("a database in a newer format is refused, with the advice to upgrade", async () => {
    const database = await emptyDatabase()
    await migrate(database)
    await run(database, "insert into migrations (number) values (999)")
    await expect(migrate(database)).rejects.toMatchObject({ code: "database_newer", hint: "Upgrade earshot." })
  })
})

async function using(path, work) {
  const database = openSqlite(path)
  await work(database).finally(() => database.close())
}

test.for([
  [
    "is in a newer format",
    "database_newer",
    (path) => using(path, (database) => run(database, "insert into migrations (number) values (999)")),
  ],
  ["is no database", "database_damaged", (path) => writeFileSync(path, "not a database\n".repeat(100))],
  ["is cut short", "database_damaged", (path) => writeFileSync(path, readFileSync(path).subarray(0, 6000))],
])("a SQLite file that %s is refused, and not a byte of it changes", async ([, code, spoil]) => {
  const path = join(temporaryFolder(), "earshot.db")
  await using(path, migrate)
  await spoil(path)
  const before = readFileSync(path)
  await expect(using(path, migrate)).rejects.toMatchObject({ code })
  expect(readFileSync(path).equals(before)).toBe(true)
})

test("a new SQLite file and its log are readable by their owner only", async () => {
  const path = join(temporaryFolder(), "earshot.db")
  await using(path, async (database) => {
    await migrate(database)
    expect([path, `${path}-wal`].map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600])
  })
})
