import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  /** Events 1 to 4 are the members joining, and 5 to 7 these messages. */
  async function withThreeMessages() {
    const team = await startTeam(dialect)
    for (const text of ["Pay 10", "Pay 20", "Pay 30"]) await team.ralph.send("tess", text, { tags: "money" })
    return { ...team, verify: (input = {}) => team.human.call("verify", input) }
  }

  test("an intact log verifies, and a head saved earlier is found in it as it grows", async () => {
    const { ralph, human, verify } = await withThreeMessages()
    const { head } = await verify()
    await Promise.all(Array.from({ length: 400 }, () => ralph.send("tess", "More")))
    const [last] = (await human.call("audit", { limit: 1 })).events
    expect(await verify({ head })).toEqual({ ok: true, count: 407, head: last.hash })
  })

  test.for([
    ["update events set actor_name = 'human' where seq = 6", /event 6 was edited/],
    ["update events set at = at + 1 where seq = 7", /event 7 was edited/],
    ["update events set data = '{}' where seq = 1", /event 1 was edited/],
    ["delete from events where seq = 1", /event 1 was removed/],
    ["delete from events where seq = 6", /event 6 was removed/],
    ["delete from events where seq = 7", /after 6 were removed/],
    ["delete from events", /removed/],
    ["update messages set content = replace(content, '20', '99')", /event 6\) was edited/],
    ["update messages set sender = 1 where seq = 6", /event 6\) was edited/],
    ["update messages set via = 'terminal' where seq = 6", /event 6\) was edited/],
    ["update messages set withdrawn = 1 where seq = 6", /message/],
    ["delete from messages where seq = 7", /event 7\) was removed/],
    ["delete from deliveries where message = 6", /event 6\) was edited/],
    ["update deliveries set pending = 0 where message = 6", /removed from an inbox/],
    ["delete from tags where message = 6", /message/],
  ])("verify finds the damage of: %s", async ([statement, problem]) => {
    const { sql, verify } = await withThreeMessages()
    await sql(statement)
    expect(await verify()).toMatchObject({ ok: false, problem: expect.stringMatching(problem) })
  })

  test("a log that was truncated consistently fails only against a head saved elsewhere", async () => {
    const { sql, verify } = await withThreeMessages()
    const { head } = await verify()
    for (const table of ["events", "messages"]) await sql(`delete from ${table} where seq = 7`)
    for (const table of ["deliveries", "tags"]) await sql(`delete from ${table} where message = 7`)
    await sql("update teams set head_seq = 6, head_hash = (select hash from events where seq = 6)")
    expect(await verify()).toMatchObject({ ok: true, count: 6 })
    expect(await verify({ head })).toMatchObject({ ok: false, problem: expect.stringContaining("cut short") })
  })

  test("a truncated log still fails after the hub has written more events", async () => {
    const { ralph, sql, restart, verify } = await withThreeMessages()
    await sql("delete from events where seq = 7")
    await restart()
    await ralph.send("tess", "Later")
    expect(await verify()).toMatchObject({ ok: false, problem: "event 7 was removed." })
  })
})
