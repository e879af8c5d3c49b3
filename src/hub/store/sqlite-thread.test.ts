import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { openSqlite } from "./sqlite.js"
import { runOnThread } from "./sqlite-thread.js"

function newFile() {
  const path = join(temporaryFolder(), "test.db")
  const database = openSqlite(path)
  onTestFinished(() => database.close())
  return { path, database }
}

test("a transaction that goes on and on lets timers run", async () => {
  let hasRun = false
  setTimeout(() => {
    hasRun = true
  })
  await newFile().database.write(async (connection) => {
    for (const end = performance.now() + 2000; !hasRun && performance.now() < end; ) await connection.query("select 1")
  })
  expect(hasRun).toBe(true)
})

test("a script on another thread changes the file, or fails with SQLite's reason", async () => {
  const { path, database } = newFile()
  await runOnThread(path, "create table notes (text); insert into notes values ('kept'); vacuum")
  expect(await database.read((connection) => connection.query("select * from notes"))).toEqual([{ text: "kept" }])
  await expect(runOnThread(path, "select * from nothing_here")).rejects.toThrow("no such table")
})
