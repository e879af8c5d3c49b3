import pg from "pg"
import { expect, onTestFinished, test, vi } from "vitest"
import { createClient } from "../../src/agent/sdk/client.js"
import { SqliteFile } from "../../src/core/sqlite.js"
import { onEachDatabase } from "../support/databases.js"
import { startTeam } from "../support/team.js"

/** Records the SQL that reaches either driver. `during` gives the statements of one piece of work. */
function recordStatements() {
  const log: string[] = []
  const spy = (prototype, method: string, sqlOf) => {
    const original = prototype[method]
    const watcher = vi.spyOn(prototype, method).mockImplementation(function (...args) {
      log.push(...sqlOf(this, args[0]).split(";"))
      return original.apply(this, args)
    })
    onTestFinished(() => watcher.mockRestore())
  }
  for (const method of ["all", "exec"]) spy(SqliteFile.prototype, method, (_, sql) => sql)
  spy(pg.Client.prototype, "query", (_, query) => query.text ?? query)

  return async function during(work: () => Promise<unknown>) {
    log.length = 0
    await work()
    return { statements: [...log], commits: log.filter((sql) => sql === "commit").length }
  }
}

/** Two SDK clients, which give every call a key. They have exchanged a message, so the hub's caches are warm. */
async function startClients(dialect) {
  const team = await startTeam(dialect, "limits: { chain: 0 }\nmembers: [ralph, tess]")
  let keys = 0
  const [ralph, tess] = ["ralph", "tess"].map((name) =>
    createClient(name, {
      call: (operation, input, options) => team.as(name).call(operation, { ...input, key: `k${keys++}` }, options),
    }),
  )
  await ralph.send("tess", "Good morning.")
  const { messages } = await tess.call("take", {})
  await tess.call("ack", { ids: [messages[0].id] })
  return { team, ralph, tess, during: recordStatements() }
}

function expectAtMost(most: number, { statements }) {
  expect(statements.length, statements.join("\n")).toBeLessThanOrEqual(most)
}

// Each plan that this rules out takes time in proportion to all the mail that a team or a member has ever had.
test("SQLite reads a queue through the indexes of pending mail", async () => {
  const { team, ralph, tess, during } = await startClients("sqlite")
  const { statements } = await during(async () => {
    await Promise.all([tess.send("ralph", "Hello."), ralph.send("tess", "Later."), ralph.send("tess", "Later.")])
    await ralph.send("tess", "Now.", { priority: "urgent" })
    const ids = (await tess.call("take", { limit: 1 })).messages.map(({ id }) => id)
    for (const operation of ["extend", "release", "ack"]) await tess.call(operation, { ids })
    await Promise.all([team.tess.inbox(), team.member("tess")])
    await team.human.call("retire", { name: "tess" })
  })
  const steps = await team.hub.database.read(async (connection) => {
    const explain = (sql: string) => connection.query(`explain query plan ${sql}`, sql.match(/\?/g)?.fill(null))
    return (await Promise.all(statements.map(explain))).flat().map(({ detail }) => detail)
  })
  const onDeliveries = new Set(steps.filter((step) => /^(SEARCH|SCAN) deliveries/.test(step)))
  expect(steps.filter((step) => /^(SCAN messages|SEARCH messages .*\(team=\?( AND seq<\?)?\))/.test(step))).toEqual([])
  expect(onDeliveries.size).toBeGreaterThan(4)
  for (const step of onDeliveries) expect(step).toMatch(/INDEX (pending_|deliveries_leased)|message=\?/)
})

// The counts include begin and commit.
onEachDatabase((dialect) => {
  test("send runs at most 10 statements, take 12 and ack 8", async () => {
    const { team, ralph, tess, during } = await startClients(dialect)
    let id: string
    expectAtMost(10, await during(async () => ({ id } = await ralph.send("tess", "The build is green."))))
    expectAtMost(12, await during(() => tess.call("take", {})))
    expectAtMost(8, await during(() => tess.call("ack", { ids: [id] })))
    expect(await team.ralph.states(id)).toEqual({ tess: "read" })
  })

  test("a send to a waiting reader runs at most 17 statements, in one commit", async () => {
    const { team, ralph, tess, during } = await startClients(dialect)
    const reading = await team.begin(tess.call("take", { wait: true }))
    const run = await during(() => Promise.all([ralph.send("tess", "The build is green."), reading.result]))
    expectAtMost(17, run)
    expect(run.commits).toBe(1)
    expect((await reading.result).messages).toHaveLength(1)
  })

  test("64 messages through inbox() take at most 750 statements and 66 commits", async () => {
    const { team, ralph, tess, during } = await startClients(dialect)
    await Promise.all(Array.from({ length: 64 }, (_, index) => ralph.send("tess", `Number ${index}.`)))
    const run = await during(async () => {
      const done = new AbortController()
      for await (const { text } of tess.inbox({ signal: done.signal })) if (text === "Number 63.") done.abort()
    })
    expectAtMost(750, run)
    expect(run.commits).toBeLessThanOrEqual(66)
    expect(await team.tess.inbox()).toEqual([])
  })
})
