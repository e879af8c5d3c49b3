import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam, THREE_AGENTS } from "../../../test/support/team.js"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { advanceClock, eventsOf, openWindow, quotedIn } from "../../../test/support/windows.js"
import { isWakeText } from "../../contract/wording/wake.js"

onEachDatabase((dialect) => {
  /** Tess's window, which has been idle for a while. */
  async function idle({ settings = THREE_AGENTS, ...options } = {}) {
    const team = await startTeam(dialect, settings)
    const window = await openWindow(team, { name: "tess", ...options })
    await advanceClock(team, "1m")
    /** How many wakes have been sent, after this much more time. */
    const wakesAfter = async (time = "0s") => {
      await advanceClock(team, time)
      return (await eventsOf(team, "wake.sent")).length
    }
    return { team, window, wakesAfter }
  }

  test("an idle agent is woken by a text with none of the sender's words, and its hook brings the mail", async () => {
    const { team, window, wakesAfter } = await idle()
    const listening = await team.begin(window.listen())
    expect(await listening.isBlocked()).toBe(true)
    const { id } = await team.ralph.send("tess", "Secret plan.")

    const text = await listening.result
    expect(isWakeText(text)).toBe(true)
    expect(text).not.toMatch(/Secret|ralph/)
    expect(await team.ralph.states(id)).toEqual({ tess: "queued" })
    expect(quotedIn(await window.told("prompt", { isWake: true }))).toEqual(["Secret plan."])
    await window.hook("stop")
    expect(await wakesAfter("1h")).toBe(1)
  })

  test.for(["heads_up", "gratitude", "ingest"])("%s wakes nobody", async (kind) => {
    const { team, wakesAfter } = await idle()
    await team.ralph.send("tess", "No hurry.", { kind })
    expect(await wakesAfter("1h")).toBe(0)
  })

  test("one wake is outstanding at a time, each unique, with back-off and a limit", async () => {
    const { team, window, wakesAfter } = await idle()
    const [counts, texts] = [[], new Set()]
    for (const time of ["0s", "19s", "1s", "39s", "1s", "1h"]) {
      await team.ralph.send("tess", "Hello?")
      counts.push(await wakesAfter(time))
      texts.add(await window.listen({ wait: false }))
    }
    expect(counts).toEqual([1, 1, 2, 2, 3, 3])
    expect([...texts].filter(Boolean)).toHaveLength(3)
  })

  test("unanswered wakes deliver nothing and are reported once, until the agent reacts", async () => {
    const { team, window } = await idle()
    const { id } = await team.ralph.send("tess", "Hello?")
    await advanceClock(team, "139s")
    expect(await team.pending()).toEqual([])
    await advanceClock(team, "1s")
    await team.ralph.send("tess", "Anyone?")
    await team.restart()
    await advanceClock(team, "10m")
    expect(await team.pending()).toMatchObject([{ from: "earshot", summary: expect.stringContaining("to 3 wakes") }])
    expect(await team.ralph.states(id)).toEqual({ tess: "queued" })

    expect(quotedIn(await window.told("prompt"))).toEqual(["Hello?", "Anyone?"])
    expect(await team.pending()).toEqual([])
    await window.hook("stop")
    await team.ralph.send("tess", "Again.")
    expect(isWakeText(await window.listen())).toBe(true)
  })

  test.for([
    ["the mail is withdrawn", ({ team, id }) => team.ralph.withdraw(id)],
    ["the mail is read some other way", ({ team }) => team.tess.read()],
    ["the window closes", ({ window }) => window.hook("end")],
  ])("the report of failed wakes goes when %s", async ([, happen]) => {
    const { team, window } = await idle()
    const { id } = await team.ralph.send("tess", "Hello?")
    await advanceClock(team, "5m")
    expect(await team.pending()).toHaveLength(1)
    await happen({ team, window, id })
    await advanceClock(team, "1m")
    expect(await team.pending()).toEqual([])
  })

  test("a restart of the hub neither repeats a wake nor forgets its back-off", async () => {
    const { team, window, wakesAfter } = await idle()
    await team.ralph.send("tess", "Hello?")
    await window.listen()
    await team.restart({ downFor: "5s" })
    expect(await wakesAfter("14s")).toBe(1)
    expect(await window.listen({ wait: false })).toBeNull()
    expect(await wakesAfter("1s")).toBe(2)
  })

  test("a window that chose its name is still woken after a restart", async () => {
    const { team, window } = await idle()
    await team.restart()
    await team.ralph.send("tess", "Hello?")
    expect(isWakeText(await window.listen())).toBe(true)
  })

  test.for([
    ["closed", (window) => window.hook("end")],
    ["killed", (window) => window.kill()],
  ])("a session that was %s is never woken, and the sender is told that it is offline", async ([, close]) => {
    const { team, window, wakesAfter } = await idle()
    await close(window)
    expect(JSON.stringify(await team.ralph.send("tess", "Hello?"))).toContain("offline, last seen")
    expect(await wakesAfter("10m")).toBe(0)
    expect(await window.listen()).toBeNull()
    expect(await team.pending()).toEqual([])
  })

  test("a listener is sent away when its session ends", async () => {
    const { team, window } = await idle()
    const listening = await team.begin(window.listen())
    await window.hook("end")
    expect(await listening.result).toBeNull()
  })

  test("a headless run is never woken", async () => {
    const { team, window, wakesAfter } = await idle({ isHeadless: true })
    await team.ralph.send("tess", "Hello?")
    expect(await wakesAfter("10m")).toBe(0)
    expect(await window.listen()).toBeNull()
  })

  test.for([
    ["for the team", "wake: false\nmembers: [ralph, tess]"],
    ["for the member", "members: { ralph: {}, tess: { wake: false } }"],
  ])("with wake off %s, mail waits for the next turn, and receipt and status say so", async ([, settings]) => {
    const { team, window, wakesAfter } = await idle({ settings })
    expect(JSON.stringify(await team.ralph.send("tess", "Hello?"))).toContain("will see it at its next turn")
    expect(await wakesAfter("10m")).toBe(0)
    expect((await team.member("tess")).whyNoWake).toBe("wake is off in earshot.yaml")
    expect(quotedIn(await window.told("prompt"))).toEqual(["Hello?"])
  })

  test("a member's own wake setting wins over the team's", async () => {
    const { team, wakesAfter } = await idle({ settings: "wake: false\nmembers: { ralph: {}, tess: { wake: true } }" })
    await team.ralph.send("tess", "Hello?")
    expect(await wakesAfter()).toBe(1)
  })

  test("turning wake on wakes for the mail that waits", async () => {
    const { team, wakesAfter } = await idle({ settings: "wake: false\nmembers: [ralph, tess]" })
    await team.ralph.send("tess", "Hello?")
    expect(await wakesAfter("1m")).toBe(0)
    team.editSettings("members: [ralph, tess]")
    await team.member("tess")
    expect(await wakesAfter()).toBe(1)
  })

  test("a user's choice to hold messages from other sessions is respected, until they take it back", async () => {
    const { team, window, wakesAfter } = await idle()
    const choose = (value) =>
      writeFileSync(join(window.home, ".claude", "settings.json"), JSON.stringify({ crossSessionInbound: value }))
    mkdirSync(join(window.home, ".claude"))
    choose("hold")
    await team.ralph.send("tess", "Hello?")
    expect(await wakesAfter("10m")).toBe(0)
    expect((await team.member("tess")).whyNoWake).toContain("crossSessionInbound")
    choose("accept")
    await team.ralph.send("tess", "Now?")
    expect(await wakesAfter()).toBe(1)
  })

  test("a paused agent is woken only when the pause ends", async () => {
    const { team, wakesAfter } = await idle()
    await team.human.call("pause", {})
    await team.ralph.send("tess", "Hello?")
    expect(await wakesAfter("10m")).toBe(0)
    await team.human.call("resume", {})
    expect(await wakesAfter()).toBe(1)
  })

  test.for(["prompt", "dialog"])("an agent is not woken after a %s, but is once its turn breaks off", async (event) => {
    const { team, window, wakesAfter } = await idle()
    await window.hook(event)
    await team.ralph.send("tess", "Hello?")
    expect(await wakesAfter("10m")).toBe(0)
    await window.hook("halt")
    expect(await wakesAfter()).toBe(1)
  })

  test.for(["before", "after"])("mail in the instant %s the agent goes idle is not missed", async (when) => {
    const { team, window, wakesAfter } = await idle()
    await window.hook("prompt")
    const calls = [() => team.ralph.send("tess", "Just now."), () => window.hook("stop")]
    const results = await Promise.all((when === "before" ? calls : calls.toReversed()).map((call) => call()))
    const continued = results.find((result) => "isStale" in result).ids.length
    expect(continued + (await wakesAfter())).toBe(1)
  })

  test("polling finds mail for an agent whose turn was interrupted with no hook", async () => {
    const { team, window, wakesAfter } = await idle()
    await window.hook("prompt")
    await team.ralph.send("tess", "Hello?")
    expect(await wakesAfter("10m")).toBe(0)
    mkdirSync(join(window.home, ".claude", "sessions"), { recursive: true })
    writeFileSync(join(window.home, ".claude", "sessions", `${window.pid}.json`), '{"status":"idle"}')
    expect(await wakesAfter("15s")).toBe(1)
  })

  test("a window that opens to waiting mail is woken, unless it came with a prompt", async () => {
    const team = await startTeam(dialect)
    await team.ralph.send(["tess", "ira"], "Overnight.")
    const [tess, ira] = [await openWindow(team, { name: "tess" }), await openWindow(team, { name: "ira" })]
    await advanceClock(team, "1s")
    await ira.hook("prompt")
    await advanceClock(team, "1s")
    expect(isWakeText(await tess.listen({ wait: false }))).toBe(true)
    expect(await eventsOf(team, "wake.sent")).toHaveLength(1)
  })

  test("a wake whose mail has gone is stale: it takes no quiet mail, and starts no turn", async () => {
    const { team, window } = await idle()
    await team.ira.send("tess", "No hurry.", { kind: "heads_up" })
    const { id } = await team.ralph.send("tess", "Oops.")
    await window.listen()
    await team.ralph.withdraw(id)
    expect(await window.hook("prompt", { isWake: true })).toMatchObject({ isStale: true, text: "", ids: [] })
    expect(await team.member("tess")).toMatchObject({ state: "idle", unread: 1 })
  })

  test("a wake that nobody has fetched is dropped when the human's prompt brings the mail", async () => {
    const { team, window, wakesAfter } = await idle()
    await team.ralph.send("tess", "Hello?")
    expect(await wakesAfter()).toBe(1)
    await window.hook("prompt")
    expect(await window.listen({ wait: false })).toBeNull()
  })

  test("the first try goes to the main listener, and the second to the fallback", async () => {
    const { team, window } = await idle()
    const fallback = await team.begin(window.listen({ isFallback: true }))
    const main = await team.begin(window.listen())
    await team.ralph.send("tess", "Hello?")
    expect(isWakeText(await main.result)).toBe(true)
    const mainAgain = await team.begin(window.listen())
    expect(await fallback.isBlocked()).toBe(true)

    await advanceClock(team, "20s")
    expect(isWakeText(await fallback.result)).toBe(true)
    expect(await mainAgain.isBlocked()).toBe(true)
  })

  test("fallback listeners don't pile up, and the one that stays gets the first try when it is alone", async () => {
    const { team, window } = await idle()
    const first = await team.begin(window.listen({ isFallback: true }))
    expect(await window.listen({ isFallback: true })).toBeNull()
    await team.ralph.send("tess", "Hello?")
    expect(isWakeText(await first.result)).toBe(true)
  })

  test("where the hub wakes by a command, it passes the wake text, and the report names the command's failure", async () => {
    const bin = temporaryFolder()
    const script = `#!/bin/sh\necho "$@" >> "${bin}/calls"\necho "no such thread" >&2\nexit 1\n`
    writeFileSync(join(bin, "codex"), script, { mode: 0o755 })
    const { team } = await idle({ client: "codex", conversation: "t1", argv: ["--no-daemon"], env: { PATH: bin } })
    await team.ralph.send("tess", "Hello?")
    await advanceClock(team, "5m")
    expect(readFileSync(join(bin, "calls"), "utf8")).toMatch(
      /^(queue --thread t1 --message earshot: you have mail.*\n){3}$/,
    )
    expect((await team.human.inbox())[0].text).toContain("codex failed (no such thread)")
  })
})
