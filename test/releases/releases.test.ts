import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { gunzipSync } from "node:zlib"
import { describe, expect, inject, onTestFinished, test } from "vitest"
import { openTeam } from "../../src/hub/server/teams/open-team.js"
import { SQLITE_TEAM } from "../../src/hub/server/teams/sqlite-team.js"
import { importTeam } from "../../src/hub/store/import.js"
import { FORMAT } from "../../src/hub/store/migrate.js"
import { openSqlite } from "../../src/hub/store/sqlite.js"
import { createCaller } from "../../src/hub/team/gateway.js"
import { SettingsFile } from "../../src/shared/local/settings-file.js"
import { newPostgres } from "../support/hubs.js"
import { ManualClock } from "../support/manual-clock.js"
import { testClient } from "../support/team.js"
import { temporaryFolder } from "../support/temporary-folder.js"
import { linesOf, makeFixture, SETTINGS, viewsOf } from "./sample-team.js"

// A folder here is what one format stored. Once that has been released, the folder is never changed or removed.
const FIXTURES = join(import.meta.dirname, "formats")

test("today's format has a fixture (MAKE_FIXTURE=1 makes it)", async () => {
  const folder = join(FIXTURES, String(FORMAT))
  if (process.env.MAKE_FIXTURE) await makeFixture(folder)
  expect(existsSync(folder)).toBe(true)
})

describe.each(readdirSync(FIXTURES))("what format %s stored", (format) => {
  const read = (name: string) => gunzipSync(readFileSync(join(FIXTURES, format, name)))

  test("opens whole in SQLite", async () => {
    const path = join(temporaryFolder(), "earshot.db")
    writeFileSync(path, read("sqlite.db.gz"))
    await expectWhole(format, openSqlite(path), SQLITE_TEAM)
  })

  test.skipIf(!inject("postgres"))("opens whole in PostgreSQL", async () => {
    const { database } = await newPostgres()
    await database.write((connection) => connection.script(read("postgres.sql.gz").toString()))
    await expectWhole(format, { ...database, close: async () => {} }, "shop")
  })

  test("is imported whole from its export", async () => {
    const database = openSqlite(join(temporaryFolder(), "earshot.db"))
    await importTeam(database, linesOf(read("export.jsonl.gz").toString()), {
      name: (name) => name,
      settings: () => null,
    })
    await expectWhole(format, database, SQLITE_TEAM)
  })
})

async function expectWhole(format: string, database, name: string) {
  const { now, token, head, open, report, views } = JSON.parse(
    readFileSync(join(FIXTURES, format, "expected.json"), "utf8"),
  )
  const dir = temporaryFolder()
  const settingsFile = new SettingsFile(join(dir, "earshot.yaml"))
  writeFileSync(settingsFile.path, SETTINGS)
  const clock = new ManualClock(now)
  const { dispatcher } = await openTeam(database, name, { settingsFile, dir, clock, log: console })
  onTestFinished(() => dispatcher.close().then(() => database.close()))
  const [human, ralph, tess] = [{ token: null }, { token: null, as: "ralph" }, { token }].map((who) =>
    testClient(createCaller(dispatcher, { ...who, via: "api", hubUrl: "" })),
  )

  expect(await viewsOf(human)).toMatchObject(views)
  expect(await human.call("verify", { head })).toMatchObject({ ok: true })
  expect((await ralph.call("snapshot", { id: report })).content).toBe("# Notes")
  const again = await ralph.request("tess", "Größe ✓?", { key: "k", data: { n: 1 }, tags: ["release"] })
  expect(again).toMatchObject({ id: open, duplicate: true })
  expect((await tess.read()).map(({ id }) => id)).toContain(open)
  await clock.advance("31m")
  expect(await ralph.requestState(open)).toBe("timed_out")
}
