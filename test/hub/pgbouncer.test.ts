import pg from "pg"
import { describe, expect, inject, onTestFinished, test } from "vitest"
import { Peers } from "../../src/hub/store/peers.js"
import { openPostgres } from "../../src/hub/store/postgres.js"
import { repositoryOn, serveOn } from "../support/hubs.js"
import { ManualClock } from "../support/manual-clock.js"
import { PGBOUNCER, startPgBouncer } from "../support/pgbouncer.js"
import { skipWithout } from "../support/prerequisites.js"

const NOT_IN_SESSION_MODE = { code: "database_refused", hint: expect.stringContaining("pool_mode = session") }

function open(url) {
  const database = openPostgres(url)
  onTestFinished(() => database.close())
  return database
}

const ask = (database, sql) => database.write((connection) => connection.query(sql))

describe.skipIf(!inject("postgres") || skipWithout("PgBouncer", PGBOUNCER))("through PgBouncer", () => {
  test("in session mode, two hubs carry mail and hear of each other's commits", async () => {
    const { url } = await startPgBouncer({ pool_mode: "session" })
    const repo = repositoryOn(url)
    const { token } = await repo.json("token", "create", "tess")
    const other = await serveOn(url)
    const notices = []
    const listener = new Peers(url, new ManualClock(), (notice) => notices.push(notice))
    onTestFinished(() => listener.close())
    await listener.heartbeat()

    const waiting = repo.withEnv({ EARSHOT_URL: other.url, EARSHOT_TOKEN: token }).start("wait")
    await repo.json("send", "tess", "Through the pool")
    expect((await waiting.ended).stdout).toContain("Through the pool")
    await expect.poll(() => new Set(notices.map(({ from }) => from)).size).toBe(2)
  })

  test("in session mode, a write has its time limits and is flushed, and idle connections are given back", async () => {
    const { url, direct } = await startPgBouncer({ pool_mode: "session", default_pool_size: 3 })
    await ask(open(direct), `alter role ${/test_\w+/.exec(direct)} set synchronous_commit = off`)
    const [first, second] = [open(url), open(url)]
    const settings = `select current_setting('synchronous_commit') as flush, current_setting('lock_timeout') as lock,
      current_setting('idle_in_transaction_session_timeout') as idle`
    const answers = await Promise.all([first, first, first].map((database) => ask(database, settings)))
    expect(answers.flat()).toEqual(Array(3).fill({ flush: "on", lock: "1s", idle: "10s" }))
    const began = performance.now()
    await ask(second, "select 1")
    expect(performance.now() - began).toBeLessThan(30_000)
  })

  test.for([
    { pool_mode: "transaction" },
    { pool_mode: "transaction", server_round_robin: 1 },
    { pool_mode: "statement" },
  ])("with %j, it is refused before anything is written", async (settings) => {
    const { url, direct } = await startPgBouncer(settings)
    // Others have used the pool, so it has several sessions to choose from.
    const others = new pg.Pool({ connectionString: url })
    await Promise.all([1, 2, 3].map(() => others.query("select pg_sleep(0.05)")))
    await others.end()
    await expect(ask(open(url), "create table written (one int)")).rejects.toMatchObject(NOT_IN_SESSION_MODE)
    expect(await ask(open(direct), "select to_regclass('written') as found")).toEqual([{ found: null }])
  })

  test("a command says so at once, with the fix", async () => {
    const { url } = await startPgBouncer({ pool_mode: "transaction" })
    const { json } = await repositoryOn(url).run("status", "--json")
    expect(json.error).toMatchObject(NOT_IN_SESSION_MODE)
  })

  test("a change to transaction mode under a running hub gives the same error, and no wrong answer", async () => {
    const { url, reload } = await startPgBouncer({ pool_mode: "session" })
    const database = open(url)
    await ask(database, "select 1")
    reload({ pool_mode: "transaction", server_round_robin: 1 })
    const errors = []
    const askMany = async () => {
      const askFor = (n) =>
        ask(database, `select ${n} as n`).then(
          (rows) => expect(rows).toEqual([{ n }]),
          (error) => errors.push(error),
        )
      await Promise.all([1, 2, 3, 4, 5].map(askFor))
      return errors.length
    }
    while (!(await askMany()));
    for (const error of errors) expect(error).toMatchObject(NOT_IN_SESSION_MODE)
  })

  test("what is wrong with the address is no outage", async () => {
    const { url } = await startPgBouncer({})
    for (const [wrong, why] of [
      [url.replace("sesame", "barley"), "authentication failed"],
      [url.replace("/shop", "/shed"), "no such database"],
      [`${url}&lock_timeout=5`, "unsupported startup parameter: lock_timeout"],
    ]) {
      const refusal = { code: "database_refused", message: expect.stringContaining(why) }
      await expect(ask(open(wrong), "select 1")).rejects.toMatchObject(refusal)
    }
  })
})
