import { writeFileSync } from "node:fs"
import { describe, expect, inject, test } from "vitest"
import { newPostgres, SHOP, startHubs } from "../../../../test/support/hubs.js"
import { refusal, texts } from "../../../../test/support/team.js"
import { idleProcess } from "../../../../test/support/windows.js"
import { FORMAT, migrate } from "../../store/migrate.js"
import { Peers } from "../../store/peers.js"
import { openPostgres } from "../../store/postgres.js"

const stateAt = async (client, name) =>
  (await client.call("status", {})).members.find((member) => member.name === name).state

describe.skipIf(!inject("postgres"))("several hubs on one PostgreSQL", () => {
  test("a reader that waits at one hub is idle at the other, and is woken by a send there", async () => {
    const { home, away, at } = await startHubs()
    const waiting = at(away, "tess").take({ wait: true })
    await expect.poll(() => stateAt(at(home, "human"), "tess")).toBe("idle")
    const receipt = await at(home, "ralph").send("tess", "over here")
    expect(receipt.deliveries[0].absence).toBeUndefined()
    expect(texts(await waiting)).toEqual(["over here"])
  })

  test("a lost notification costs two pulses, not the message", async ({ onTestFinished }) => {
    const { home, away, at } = await startHubs()
    const { announce } = Peers.prototype
    Peers.prototype.announce = () => {}
    onTestFinished(() => Object.assign(Peers.prototype, { announce }))
    const waiting = at(away, "tess").take({ wait: true })
    await expect.poll(() => stateAt(at(home, "human"), "tess")).toBe("idle")
    await at(home, "ralph").send("tess", "unannounced")
    expect(texts(await waiting)).toEqual(["unannounced"])
  })

  test("a key gives the first result at any hub", async () => {
    const { home, away, at } = await startHubs()
    const receipts = await Promise.all([home, away].map((hub) => at(hub, "ralph").send("tess", "once", { key: "k" })))
    expect(receipts.map(({ duplicate }) => duplicate).sort()).toEqual([false, true])
    expect(await at(away, "tess").inbox()).toHaveLength(1)
  })

  test("a token that is revoked at one hub fails at once at another, which had cached it", async () => {
    const { home, away, at } = await startHubs()
    const tess = at(away, "tess")
    const tryBoth = () => [tess.inbox(), tess.send("ralph", "Hello.")]
    await Promise.all(tryBoth())
    await home.as("human").call("revokeToken", { name: "tess" })
    expect(await Promise.all(tryBoth().map(refusal))).toMatchObject([
      { code: "unauthorized" },
      { code: "unauthorized" },
    ])
  })

  test("one hub's write invalidates another's cache", async () => {
    const { home, away, at } = await startHubs()
    await at(away, "ralph").send("tess", "first")
    await at(away, "human").call("tasks", {})
    await at(home, "human").call("rename", { name: "tess", to: "tessa" })
    await at(home, "human").call("addTask", { title: "Ship" })
    expect((await at(away, "ralph").send("tessa", "second")).deliveries[0].to).toBe("tessa")
    expect(await at(away, "ira").call("claimNextTask", {})).toMatchObject({ title: "Ship" })
    expect((await at(home, "human").call("tasks", {})).tasks).toMatchObject([{ owner: "ira" }])
  })

  test("two agents that ask each other at different hubs don't wait for ever", async () => {
    const { home, away, at } = await startHubs()
    const [first, second] = [await at(home, "ralph").request("tess", "?"), await at(away, "tess").request("ralph", "?")]
    const asks = [at(home, "ralph").call("answer", { id: first.id, wait: true })]
    asks.push(at(away, "tess").call("answer", { id: second.id, wait: true }))
    expect((await Promise.race(asks.map(refusal))).code).toBe("deadlock")
  })

  test.for(["both are up", "the one that took it has stopped"])(
    "a deadline and a standup fire once when %s",
    async (when) => {
      const { home, away, at, clock } = await startHubs()
      await at(away, "human").call("me", {})
      await at(home, "ralph").request("tess", "Well?", { deadline: "10m" })
      if (when !== "both are up") await home.close()
      await expect.poll(() => away.teams.open[0].runtime.scheduler.hasWorkAhead).toBe(true)
      await clock.advance("24h")
      const mail = await at(away, "human").inbox()
      expect(mail.map(({ kind }) => kind).sort()).toEqual(["escalation", "status_update"])
    },
  )

  test("a nudge is sent once", async () => {
    const { home, away, at, clock } = await startHubs()
    const waits = [home, away].map((hub) =>
      at(hub, "tess")
        .take({ wait: true, reader: "one" })
        .catch(() => []),
    )
    await expect.poll(() => stateAt(at(home, "human"), "tess")).toBe("idle")
    await at(away, "human").call("addTask", { title: "Ship" })
    await clock.advance("3m")
    await Promise.race(waits)
    const { events } = await at(away, "human").call("audit", { limit: 100 })
    expect(events.filter(({ type }) => type === "task.nudged")).toHaveLength(1)
  })

  test("the readers of a hub that has died no longer count as present", async () => {
    const { home, at, sql } = await startHubs()
    await sql("insert into hubs values (7, 'gone', (extract(epoch from now()) * 1000)::bigint)")
    await home.teams.pulse()
    await sql(`insert into presences values (1, 7, 3, '{"reasons":[{"for":"mail","reader":"r"}]}')`)
    await sql(`update teams set revision = revision + 1, table_revisions = json_build_object('*', revision + 1)`)
    expect(await stateAt(at(home, "human"), "tess")).toBe("idle")
    await sql("update hubs set seen_at = 0 where id = 7")
    await expect.poll(() => stateAt(at(home, "human"), "tess")).toBe("offline")
  })

  test("a window on another hub's machine is not taken for dead because no process here has its number", async () => {
    const { home, sql } = await startHubs()
    const { pid, birth, kill } = await idleProcess()
    const windows = [{ process: { pid, birth }, name: "tess", isHeadless: false, env: {} }]
    const signal = { event: "start", client: "claude", cwd: "/", nativeId: "one", windows }
    await home.as("human").call("hook", { root: "/", reader: "hook", signal })
    await kill()
    expect(await stateAt(home.as("human"), "tess")).toBe("offline")
    await sql(`update sessions set closed = 0, details = details::jsonb || '{"machine":"other"}'`)
    await sql(`update teams set revision = revision + 1, table_revisions = json_build_object('*', revision + 1)`)
    expect(await stateAt(home.as("human"), "tess")).toBe("idle")
  })

  test("settings change by being applied, for all hubs in the same instant", async () => {
    const { home, away, at } = await startHubs()
    const edited = `${SHOP}  sam: {}\nrules: [{ when: { from: ralph }, then: { deny: quiet please } }]\n`
    writeFileSync(home.settingsFile.path, edited)
    await at(away, "ralph").send("tess", "still allowed")
    await home.as("human").call("me", {})
    expect(home.teams.own.dispatcher.settingsProblem).toContain("earshot settings apply")

    const apply = (name, text) => at(home, name).call("applySettings", { files: { "earshot.yaml": text } })
    expect((await refusal(apply("ralph", edited))).code).toBe("forbidden")
    expect((await refusal(apply("human", "name: shop\nmembres: {}"))).message).toMatch(/earshot.yaml:2: .*members/)
    expect((await refusal(apply("human", "name: other"))).code).toBe("conflict")
    expect(await apply("human", edited)).toEqual({ changed: true, isStored: true })
    expect((await refusal(at(away, "ralph").send("sam", "hello"))).message).toContain("quiet please")
    await home.as("human").call("me", {})
    expect(home.teams.own.dispatcher.settingsProblem).toBeNull()
  })

  test("one team's lock holds up no other team, nor the making of one", async () => {
    const { away, at, database, startHub } = await startHubs()
    await at(away, "human").call("me", {})
    let isStored = false
    const { held } = await database.write(
      async (connection) => {
        await connection.query("select id from teams where name = 'shop' for update")
        const held = at(away, "ralph").send("tess", "behind the lock")
        void held.then(() => (isStored = true))
        const other = await startHub("name: other\nmembers: [sam]")
        const { token } = await other.as("human").call("createToken", { name: "sam" })
        expect((await away.withToken(token).send("human", "free")).deliveries).toHaveLength(1)
        expect(isStored).toBe(false)
        return { held }
      },
      { isLong: true },
    )
    expect((await held).duplicate).toBe(false)
  })

  test("hubs that start together migrate once", async () => {
    const { url, sql } = await newPostgres()
    const databases = [1, 2, 3, 4].map(() => openPostgres(url))
    await Promise.all(databases.map(migrate))
    await Promise.all(databases.map((database) => database.close()))
    expect(await sql("select count(*) from migrations")).toEqual([{ count: FORMAT }])
  })

  test("an older hub stops writing to a newer schema, and says that it isn't ready", async () => {
    const { away, at, sql, loggedErrors } = await startHubs()
    await at(away, "ralph").send("tess", "before")
    await sql("alter table teams add column novelty text")
    await sql(`insert into migrations values (${FORMAT + 1})`)
    expect((await refusal(at(away, "ralph").send("tess", "after"))).code).toBe("database_newer")
    expect(await sql("select count(*) from messages")).toEqual([{ count: 1 }])
    await expect.poll(() => away.teams.checkReady().catch(({ code }) => code)).toBe("database_newer")
    await expect.poll(() => loggedErrors.length).toBe(2)
    loggedErrors.length = 0
  })
})
