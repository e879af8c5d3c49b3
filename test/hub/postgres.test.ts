import { existsSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, inject, onTestFinished, test } from "vitest"
import { MEMBERS, newFolder, newRepository } from "../support/cli.js"
import { httpClient } from "../support/http.js"
import { newPostgres, repositoryOn, SHOP, serveOn } from "../support/hubs.js"
import { sdk } from "../support/sdk.js"

/** A team that was made by a command in its repository, whose own hub has stopped again. */
async function newTeam(url, settings = SHOP) {
  const repo = repositoryOn(url, settings)
  const tokens = {}
  for (const name of ["human", "ralph", "tess"]) tokens[name] = (await repo.json("token", "create", name)).token
  await repo.json("stop")
  return { repo, ...tokens }
}

async function connect(token, ...hubs) {
  const client = await sdk.connect({ token, url: hubs.map(({ url }) => url).join(", ") })
  onTestFinished(() => client.close())
  return client
}

describe.skipIf(!inject("postgres"))("hubs on PostgreSQL", () => {
  test("the first command creates the team, and a hub with no repository serves it", async () => {
    const { url } = await newPostgres()
    const hub = await serveOn(url)
    const repo = repositoryOn(url)
    await repo.json("send", "tess", "from the repository")
    const { token } = await repo.json("token", "create", "tess")
    const elsewhere = newFolder().withEnv({ EARSHOT_URL: hub.url, EARSHOT_TOKEN: token })
    expect((await elsewhere.json("read")).messages).toMatchObject([{ text: "from the repository" }])
    expect(existsSync(join(repo.path, ".git/earshot/earshot.db"))).toBe(false)

    // A hook or an MCP server may be started without the variable.
    await repo.json("stop")
    const without = repo.withEnv({ EARSHOT_DATABASE_URL: undefined })
    expect((await without.json("history")).messages).toHaveLength(1)
    const other = await repo.withEnv({ EARSHOT_DATABASE_URL: "sqlite" }).run("status")
    expect(other.stderr).toMatch(/hub runs on PostgreSQL.* names SQLite\.\nearshot stop/)
  })

  test("settings apply changes what an edit of the file doesn't", async () => {
    const { url } = await newPostgres()
    const repo = repositoryOn(url)
    await repo.json("status")
    repo.write("earshot.yaml", `${SHOP}  sam: {} # new\n`)
    const refused = await repo.run("send", "sam", "hello")
    expect([refused.status, refused.stderr]).toEqual([1, expect.stringContaining("earshot settings apply")])
    expect(await repo.run("settings", "apply")).toMatchObject({ stdout: expect.stringMatching(/^Applied/), stderr: "" })
    expect(await repo.run("send", "sam", "hello")).toMatchObject({ status: 0, stderr: "" })
    expect((await repo.run("settings", "show")).stdout).toContain("sam: {} # new")
    expect((await newRepository().run("settings", "apply")).stdout).toContain("follows earshot.yaml itself")
  })

  test("a missing name, a wrong address and a database that isn't there each say what to do", async () => {
    const { url } = await newPostgres()
    const errorOf = async (folder, ...args) => (await folder.run(...args, "--json")).json.error
    expect((await errorOf(repositoryOn(url, MEMBERS), "status")).hint).toContain("name: shop")
    const wrong = await errorOf(newFolder(), "serve", "--database", "mysql://me:secret@db/x")
    expect([wrong.code, JSON.stringify(wrong).includes("secret")]).toEqual(["usage", false])
    const missing = await errorOf(newFolder(), "serve", "--database", url.replace("/postgres?", "/nowhere?"))
    expect(missing).toMatchObject({ code: "database_refused", message: expect.stringContaining("nowhere") })
  })

  test("the SDK goes on at another hub when its own is killed, stopped or frozen", async () => {
    const { url } = await newPostgres()
    const team = await newTeam(url)
    const hubs = await Promise.all([1, 2, 3, 4].map(() => serveOn(url)))
    const [ralph, tess] = [await connect(team.ralph, ...hubs), await connect(team.tess, ...hubs)]
    const received = []
    void (async () => {
      for await (const { text } of tess.inbox()) received.push(text)
    })()
    for (const [index, signal] of ["SIGKILL", "SIGTERM", "SIGSTOP"].entries()) {
      await ralph.send("tess", `before ${signal}`)
      process.kill(hubs[index].pid, signal)
      await ralph.send("tess", `after ${signal}`)
    }
    const all = ["SIGKILL", "SIGTERM", "SIGSTOP"].flatMap((signal) => [`before ${signal}`, `after ${signal}`])
    await expect.poll(() => received, { timeout: 60_000 }).toEqual(all)
    expect((await hubs[1].ended).status).toBe(0)
  }, 120_000)

  test("a hub that freezes while it holds a team's lock loses it", async () => {
    const { url, database, sql } = await newPostgres()
    const team = await newTeam(url)
    const [frozen, healthy] = await Promise.all([serveOn(url), serveOn(url)])
    const [first, second] = [frozen, healthy].map((hub) => httpClient(hub.url, team.ralph))
    for (const client of [first, second]) await client.get("/v1/me")

    const { cutOff } = await database.write(
      async (connection) => {
        // The hub takes the team's lock, and gets as far as this table.
        await connection.script("lock table messages in exclusive mode")
        const cutOff = first.post("/v1/messages", { to: "tess", text: "cut off" })
        await expect
          .poll(() => sql("select 1 from pg_locks where relation = 'messages'::regclass and not granted"))
          .toHaveLength(1)
        process.kill(frozen.pid, "SIGSTOP")
        return { cutOff }
      },
      { isLong: true },
    )

    expect((await second.post("/v1/messages", { to: "tess", text: "got through" })).status).toBe(200)
    process.kill(frozen.pid, "SIGCONT")
    expect((await cutOff).status).toBe(503)
    expect((await first.get("/v1/history")).body.messages.map(({ text }) => text)).toEqual(["got through"])
  })

  test("a hub whose machine is a day ahead goes by the database's clock", async () => {
    const { url } = await newPostgres()
    const team = await newTeam(url)
    const folder = newFolder()
    const skew = folder.write("skew.cjs", "const { now } = Date; Date.now = () => now() + 86_400_000")
    const [accurate, skewed] = [
      await serveOn(url),
      await serveOn(url, folder.withEnv({ NODE_OPTIONS: `--require ${skew}` })),
    ]
    const [atAccurate, atSkewed] = [await connect(team.ralph, accurate), await connect(team.ralph, skewed)]
    const notDue = await atAccurate.send("tess", "no hurry", { deadline: "1h" })
    const { id } = await atSkewed.send("tess", "at once", { deadline: "1ms" })
    await accurate.kill()
    await expect.poll(async () => (await atSkewed.call("show", { id })).request.state).toBe("timed_out")
    expect((await atSkewed.call("show", { id: notDue.id })).request.state).toBe("open")
    expect(Date.parse((await atSkewed.call("show", { id })).sentAt)).toBeLessThan(Date.now() + 3_600_000)
  })

  test("readiness, metrics and the log tell how the hub is, and nothing of what is said", async () => {
    const { url, sql } = await newPostgres()
    const team = await newTeam(url)
    const hub = await serveOn(url)
    const [ralph, human, anyone] = [team.ralph, team.human, null].map((token) => httpClient(hub.url, token))
    await ralph.post("/v1/messages", { to: "tess", text: "a secret plan" })
    await sql("alter table messages add constraint broken check (kind <> 'flag')")
    expect((await ralph.post("/v1/messages", { to: "tess", text: "a secret plan", kind: "flag" })).status).toBe(500)

    const metrics = await (await fetch(`${hub.url}/metrics`)).text()
    expect(metrics).toContain('earshot_calls_total{operation="send",outcome="ok"} 1')
    expect(metrics).toContain('earshot_events_total{type="message.sent"} 1')
    expect(metrics).not.toMatch(/shop|ralph|secret/)
    const log = hub.stderr().trim().split("\n").map(JSON.parse)
    expect(log).toMatchObject([{ msg: "started" }, { level: "error", operation: "send", team: 1 }])
    expect(hub.stderr()).not.toMatch(/secret|es_/)
    expect((await human.post("/v1/stop")).status).toBe(403)

    expect((await anyone.get("/readyz")).body).toEqual({ ready: true })
    await sql("insert into migrations values (1000)")
    await expect.poll(async () => (await anyone.get("/readyz")).status).toBe(503)
    expect((await anyone.get("/healthz")).status).toBe(200)
  })
})
