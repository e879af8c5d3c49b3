import { expect, test } from "vitest"
import { startStore } from "../../../test/support/store.js"
import { query } from "../store/query.js"
import { isVisibleTo } from "./messages.js"

const selectVisible = query((builder, p) =>
  builder.db
    .selectFrom("messages")
    .select("seq")
    .where("team", "=", builder.team)
    .where((eb) => isVisibleTo(builder, eb, p.viewer)),
)

// With any other index, an agent's history takes time in proportion to the square of the team's mail.
test("SQLite finds the message that passes another on by its ref", async () => {
  const { database } = await startStore("sqlite")
  const { sql, values } = selectVisible.bind("sqlite", 1, { viewer: 2 })
  const plan = await database.read((connection) => connection.query(`explain query plan ${sql}`, values))
  expect(plan.find(({ detail }) => detail.includes("passing")).detail).toContain("messages_by_ref")
})
