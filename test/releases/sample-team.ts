import { execFileSync } from "node:child_process"
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { gzipSync } from "node:zlib"
import { SQLITE_TEAM } from "../../src/hub/server/teams/sqlite-team.js"
import { exportTeam } from "../../src/hub/store/export.js"
import { importTeam } from "../../src/hub/store/import.js"
import { newPostgres } from "../support/hubs.js"
import { findProgram } from "../support/prerequisites.js"
import { startTeam } from "../support/team.js"

export const SETTINGS = `name: shop
members:
  ralph: { role: lead, voice: ralph, profile: Plans the work. }
  tess: { role: tester, groups: [qa], buffer: ira, profile: Writes and runs tests. }
  ira: { role: operations, profile: Runs the database. }
`

/** What a user can see of a team, and a later release must still show. */
export async function viewsOf(human) {
  const { members, pending, relationships } = await human.call("status", {})
  return {
    members: members.map(({ state, lastSeen, ...rest }) => rest),
    pending,
    relationships,
    history: await human.call("history", { limit: 100 }),
    found: await human.call("search", { words: "replica" }),
    tasks: await human.call("tasks", {}),
    rooms: await human.call("rooms", {}),
    digest: await human.call("digest", {}),
    tokens: await human.call("tokens", {}),
    reservations: await human.call("reservations", {}),
  }
}

/** Stores a little of everything, and keeps it in `folder`: as SQLite, as PostgreSQL and as an export. */
export async function makeFixture(folder: string) {
  const team = await startTeam("sqlite", SETTINGS)
  const { human, ralph, tess, ira } = team
  const token = await team.tokenFor("tess")
  await human.call("invite", { name: "guest", profile: "Translates." })
  await human.call("createRoom", { name: "db", members: ["ira", "tess"] })
  const post = await human.send("db", "Is the replica behind?", { kind: "request" })
  await ira.read()
  await ira.reply(post.id, "By two seconds.")
  const report = await ira.send("ralph", "Notes", {
    kind: "ingest",
    ref: "file:notes.md",
    snapshot: { text: "# Notes" },
  })
  await ralph.withdraw((await ralph.send("qa", "Never mind")).id)
  await human.call("erase", { message: (await ralph.send("ira", "To be erased")).id })
  const done = await ralph.call("addTask", { title: "Deploy", owner: "ira", complexity: "high" })
  await ralph.call("addTask", { title: "Check it", after: [done.id] })
  await ira.call("progressTask", { id: done.id, text: "Half way" })
  await ira.call("finishTask", { id: done.id, result: "Deployed" })
  await tess.call("reserve", { patterns: ["test/**"], worktree: "/shop" })
  await tess.send("human", "Ship it?", { kind: "escalation", options: ["yes", "no"] })
  const open = await ralph.request("tess", "Größe ✓?", { key: "k", data: { n: 1 }, tags: ["release"] })
  const views = await viewsOf(human)
  const { head } = await human.call("verify", {})
  const facts = { now: team.clock.now(), token, head, open: open.id, report: report.id, views }

  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, "expected.json"), `${JSON.stringify(facts)}\n`)
  const [{ file }] = await team.sql("select file from pragma_database_list")
  const pieces: string[] = []
  await team.hub.database.write((connection) => connection.script(`update teams set name = '${SQLITE_TEAM}'`))
  await exportTeam(team.hub.database, 1, async (text) => void pieces.push(text))
  const exported = pieces.join("")
  await team.hub.database.scrub()
  writeFileSync(join(folder, "sqlite.db.gz"), gzipSync(readFileSync(file)))
  writeFileSync(join(folder, "export.jsonl.gz"), gzipSync(exported))
  writeFileSync(join(folder, "postgres.sql.gz"), gzipSync(await asPostgresDump(exported)))
}

export async function* linesOf(text: string) {
  yield* text.split("\n")
}

async function asPostgresDump(exported: string): Promise<string> {
  const { url, database, sql } = await newPostgres()
  const target = { name: () => "shop", settings: () => JSON.stringify({ "earshot.yaml": SETTINGS }) }
  await importTeam(database, linesOf(exported), target)
  const [{ schema }] = await sql("select current_schema() as schema")
  const program = join(dirname(realpathSync(findProgram("initdb"))), "pg_dump")
  const dump = execFileSync(program, ["--inserts", "--no-owner", "--schema", schema, url], { encoding: "utf8" })
  return dump.replaceAll(`${schema}.`, "").replace(/^(--|\\|SET |SELECT pg_catalog|CREATE SCHEMA).*\n/gm, "")
}
