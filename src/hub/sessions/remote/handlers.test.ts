import { expect, inject, test } from "vitest"
import { onEachDatabase } from "../../../../test/support/databases.js"
import { startHubs } from "../../../../test/support/hubs.js"
import { refusal, startTeam } from "../../../../test/support/team.js"
import { parseInvitation } from "../../../core/invitation.js"
import { processInfo } from "../../../core/processes.js"

onEachDatabase((dialect) => {
  async function start() {
    const team = await startTeam(dialect)
    const guest = team.withToken(await team.tokenFor("tess"))
    const windowOf = (client, id, more = {}) => ({
      hook: (event, rest = {}) => {
        const windows = [{ id, isHeadless: false, isNamed: false, whyNoWake: null, ...more }]
        return guest.call("remoteHook", { signal: { event, client, windows, ...rest }, reader: id })
      },
      watch: (sight = {}, rest = {}) =>
        guest.call("remoteWatch", { sight: { window: id, whyNoWake: null, ...sight }, hasMail: false, ...rest }),
      listen: (isFallback) => guest.call("remoteListen", { window: id, isFallback, wait: true }),
    })
    return { ...team, guest, windowOf }
  }

  test("nothing that a token says of processes, variables or paths is kept, and no local command is taken for it", async () => {
    const { guest, human, sql, hub } = await start()
    const { pid, birth } = processInfo(process.pid)
    const window = { id: "1@1", isHeadless: false, isNamed: true, whyNoWake: null }
    const claims = { name: "ralph", process: { pid, birth }, env: { TMUX: "/claimed", TMUX_PANE: "%1" } }
    const signal = { event: "start", client: "gemini", nativeId: "same", cwd: "/claimed", transcript: "/claimed" }

    const told = await guest.call("remoteHook", {
      signal: { ...signal, windows: [{ ...window, ...claims }] },
      reader: "r",
    })
    expect(told.member).toBe("tess")
    const [{ details }] = await sql("select details from sessions")
    expect(JSON.parse(details)).toMatchObject({ process: null, env: {}, cwd: "" })
    expect(details).not.toContain("claimed")

    const whereabouts = { session: { client: "gemini", id: "same", mustBeKnown: true } }
    const local = hub.dispatcher.call("me", {}, { token: null, via: "mcp", hubUrl: "", callerLocation: whereabouts })
    expect((await refusal(local)).code).toBe("not_joined")
    const asHuman = human.call("remoteHook", { signal: { ...signal, windows: [window] }, reader: "r" })
    expect((await refusal(asHuman)).code).toBe("forbidden")
  })

  test("a client that is woken from outside needs its MCP server, which is given the wake texts", async () => {
    const { windowOf, ralph, clock, human } = await start()
    const codex = windowOf("codex", "1@1")
    await codex.hook("start")
    const { deliveries } = await ralph.send("tess", "Hello")
    expect(deliveries[0].absence).toContain("its MCP server, which would wake it, is not running")

    await clock.advance("5s")
    expect(await codex.watch({ isOffLimits: true })).toMatchObject({ hasMail: true, pointer: null })
    expect((await codex.watch()).pointer).toContain("you have mail")
    expect((await codex.watch()).pointer).toBeNull()

    for (const timeout of ["20s", "40s", "80s"]) {
      await clock.advance(timeout)
      await codex.watch({ fault: "codex is not on its PATH" })
    }
    expect((await human.inbox()).at(-1).text).toContain("didn't react to 3 wakes: codex is not on its PATH")
  })

  test("a listener gets the first wake, though its MCP server only watches", async () => {
    const { windowOf, ralph, clock, begin } = await start()
    const claude = windowOf("claude", "1@1")
    await claude.hook("start")
    await clock.advance("5s")
    await begin(claude.watch({}, { wait: true }))
    const listener = await begin(claude.listen(true))
    await ralph.send("tess", "Hello")
    expect((await listener.result).pointer).toContain("you have mail")
  })

  test("a window counts as open only while it keeps calling, and not once its token is revoked", async () => {
    const { windowOf, member, clock, human } = await start()
    const claude = windowOf("claude", "1@1")
    await claude.hook("start")
    for (const _ of [1, 2, 3]) {
      await clock.advance("1m")
      await claude.watch()
    }
    expect(await member("tess")).toMatchObject({ state: "idle", client: "claude" })
    await clock.advance("2m")
    expect(await member("tess")).toMatchObject({ state: "offline", client: null })

    await claude.hook("prompt")
    expect((await member("tess")).state).toBe("working")
    await human.call("revokeToken", { name: "tess" })
    expect((await member("tess")).state).toBe("offline")
  })

  test("of two windows, the one that a person last used has the name and the mail", async () => {
    const { windowOf, ralph, member } = await start()
    const [first, second] = [windowOf("claude", "1@1"), windowOf("opencode", "2@1")]
    await first.hook("start")
    expect((await second.hook("attach")).member).toBeNull()
    expect((await windowOf("claude", "3@1", { isHeadless: true, isNamed: true }).hook("start")).member).toBeNull()
    await second.hook("prompt")
    await ralph.send("tess", "Hello")

    expect((await first.hook("tool")).text).toBe("")
    await first.hook("end")
    expect((await second.hook("tool")).text).toContain("| Hello")
    expect((await member("tess")).client).toBe("opencode")
  })

  test("an edit to a file that another has reserved is stopped", async () => {
    const { windowOf, ralph, guest } = await start()
    await ralph.call("reserve", { patterns: ["src/"] })
    await guest.call("reserve", { patterns: ["docs/"] })
    const edit = async (file) => (await windowOf("claude", "1@1").hook("beforeEdit", { files: [file] })).text
    expect([await edit("src/a.ts"), await edit("docs/a.md")]).toEqual([
      expect.stringContaining("reserved by ralph"),
      "",
    ])
  })
})

test.skipIf(!inject("postgres"))(
  "on a shared database, a guest is invited at one hub, and joins and is woken at another",
  async () => {
    const { home, away, clock } = await startHubs()
    const { invitation } = await home.as("human").call("invite", { name: "lex" })
    const lex = away.withToken((await away.withToken(parseInvitation(invitation).secret).call("accept", {})).token)
    const windows = [{ id: "1@1", isHeadless: false, isNamed: false, whyNoWake: null }]
    await lex.call("remoteHook", { signal: { event: "start", client: "opencode", windows }, reader: "one" })
    await clock.advance("5s")

    const listening = lex.call("remoteListen", { window: "1@1", isFallback: false, wait: true })
    await home.as("ralph").send("lex", "Hello")
    expect((await listening).pointer).toContain("you have mail")
    const { events } = await home.as("human").call("audit", {})
    expect(events.filter(({ type }) => type === "wake.sent")).toHaveLength(1)
  },
)
