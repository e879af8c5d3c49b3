import Sqlite from "better-sqlite3"
import pg from "pg"
import { expect, onTestFinished, test, vi } from "vitest"
import { createClient } from "../../src/agent/sdk/client.js"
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
  const file = new Sqlite(":memory:")
  for (const method of ["run", "all"])
    spy(Object.getPrototypeOf(file.prepare("select 1")), method, (self) => self.source)
  file.close()
  spy(Sqlite.prototype, "exec", (_, sql) => sql)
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
