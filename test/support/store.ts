import { onTestFinished } from "vitest"
import type { Dialect } from "../../src/hub/store/database.js"
import { migrate } from "../../src/hub/store/migrate.js"
import { Store } from "../../src/hub/store/store.js"
import { findOrCreateTeam } from "../../src/hub/store/team-row.js"
import { newDatabase } from "./databases.js"
import { ManualClock } from "./manual-clock.js"

/** A store with no hub on top. `another` opens a second one on the same data, as a second hub would. */
export async function startStore(dialect: Dialect) {
  const database = (await newDatabase(dialect))()
  onTestFinished(() => database.close())
  await migrate(database)
  const team = await findOrCreateTeam(database, "test")
  const clock = new ManualClock()
  const another = () => new Store(database, team, clock)
  const sql = (statement: string) => database.read((connection) => connection.query(statement))
  return { database, clock, store: another(), another, sql }
}
