import { describe, expect, inject, test } from "vitest"
import { startHubs } from "../../../test/support/hubs.js"
import { startStore } from "../../../test/support/store.js"
import { query } from "./query.js"
import { analyzeGrownTables } from "./statistics.js"

const selectEvent = query(({ db, team }, p) =>
  db.selectFrom("events").selectAll().where("team", "=", team).where("seq", "=", p.seq),
)

const addEvents = (team, from, to) =>
  `insert into events (team, seq, at, type, message, data, hash)
    select ${team}, seq, 0, 'test.noted', seq, '{}', '' from generate_series(${from}, ${to}) seq`

const COUNTED = "select reltuples::int as rows from pg_class where oid = 'events'::regclass"

async function withoutVacuum(database) {
  const write = (sql) => database.write((connection) => connection.script(sql))
  await write("alter table events set (autovacuum_enabled = off)")
  return write
}

describe.skipIf(!inject("postgres"))("PostgreSQL's plans", () => {
  test("a table is analyzed again once it has doubled, and not before", async () => {
    const { database, sql } = await startStore("postgres")
    const write = await withoutVacuum(database)
    const countedAfter = async (from, to) => {
      await write(addEvents(1, from, to))
      await analyzeGrownTables(database)
      return (await sql(COUNTED))[0].rows
    }
    expect(await countedAfter(1, 2000)).toBe(2000)
    expect(await countedAfter(2001, 3000)).toBe(2000)
    expect(await countedAfter(3001, 5000)).toBe(5000)
  })

  test("a hub that has written analyzes grown tables at its heartbeat", async () => {
    const { home, at, database } = await startHubs()
    await (await withoutVacuum(database))(addEvents(99, 1, 2000))
    await at(home, "ralph").send("tess", "Hello.")
    const counted = async () => (await database.read((connection) => connection.query(COUNTED)))[0].rows
    await expect.poll(counted).toBeGreaterThan(2000)
  })

  test("a team that was created after the last analysis finds a row by its key", async () => {
    const { database } = await startStore("postgres")
    const write = await withoutVacuum(database)
    await write(`${addEvents(1, 1, 20_000)}; analyze events; ${addEvents(2, 1, 1000)}`)
    const { sql, values } = selectEvent.bind("postgres", 2, { seq: 5 })
    const plan = await database.read((connection) => connection.query(`explain ${sql}`, values))
    expect(plan[0]["QUERY PLAN"]).toContain("events_pkey")
  })
})
