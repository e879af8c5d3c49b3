import { rmSync } from "node:fs"
import { dirname } from "node:path"
import { expect, inject, test } from "vitest"
import { newCodexTranscript } from "../../../test/support/codex-transcript.js"
import { onEachDatabase } from "../../../test/support/databases.js"
import { SHOP, startHubs } from "../../../test/support/hubs.js"
import { startStallTeam } from "../../../test/support/stalls.js"
import { eventsOf, openWindow } from "../../../test/support/windows.js"

onEachDatabase((dialect) => {
  /** Ada's Codex is in a turn, with a task. No test here calls `status` first, since that inspects the windows too. */
  async function start(settings = "") {
    const team = await startStallTeam(dialect, settings)
    const ada = await team.atWork("ada", { client: "codex" })
    const transcript = newCodexTranscript(ada.conversation)
    transcript.start()
    await ada.hook("tool", { transcript: transcript.path })
    const stalls = async () => (await eventsOf(team, "stall.began")).map(({ data }) => data.cause)
    return Object.assign(team, { ada, transcript, stalls })
  }

  test("a killed window is closed within two seconds, even if it was idle", async () => {
    const { ada, advance, mailFor, ...team } = await start()
    await ada.as.send("human", "Which paint?", { kind: "request" })
    await ada.stop()
    await advance("1m")
    await ada.kill()
    await advance("2s")
    expect(await eventsOf(team, "session.closed")).toMatchObject([{ data: { why: "gone" } }])
    await advance("5s")
    expect(await mailFor("lena")).toEqual([expect.stringContaining("ada has ended with t1 unfinished")])
  })

  test("a turn that dies at a usage limit is a stall until the reset", async () => {
    const { transcript, advance, clock, stalls, stallOf } = await start()
    const resetsAt = clock.now() + 3_600_000
    transcript.add("token_count", { rate_limits: { primary: { used_percent: 100, resets_at: resetsAt / 1000 } } })
    transcript.fail("usage_limit_exceeded")
    await advance("5s")
    expect(await stalls()).toEqual(["rate_limit"])
    expect(await stallOf("ada")).toMatchObject({ until: new Date(resetsAt).toISOString() })
  })

  test("a dead turn is a failure too when status is the first to look", async () => {
    const { transcript, advance, stallOf } = await start()
    await advance("1m")
    transcript.fail("unauthorized")
    expect(await stallOf("ada")).toMatchObject({ cause: "api_error" })
  })

  test("a turn that died while no hub ran is found by the next, and is one stall through another restart", async () => {
    const { transcript, advance, restart, stalls, listed } = await start()
    transcript.fail("unauthorized")
    for (const downFor of ["1h", "1m"]) {
      await restart({ downFor })
      await advance("10s")
      expect(await stalls()).toEqual(["api_error"])
    }
    expect(await listed()).toHaveLength(1)
  })

  test("a question is a stall until it is answered", async () => {
    const { transcript, advance, stalls, stallOf, ...team } = await start()
    transcript.call("request_user_input", { questions: [{ question: "Which colour?" }] })
    await advance("5s")
    expect(await stalls()).toEqual(["dialog"])
    expect((await stallOf("ada")).detail).toContain("Which colour?")
    transcript.output("request_user_input")
    await advance("2s")
    expect(await eventsOf(team, "stall.ended")).toHaveLength(1)
  })

  test("a transcript that grows is a sign of life, and the machine's sleep is no silence", async () => {
    const { transcript, advance, clock, stalls, ...team } = await start("timing: { silent: 1m }")
    for (const _ of [1, 2, 3]) {
      await advance("40s")
      transcript.add("reasoning")
    }
    await advance("2s")
    await clock.sleep("8h")
    await advance("50s")
    expect(await stalls()).toEqual([])
    await advance("15s")
    expect(await stalls()).toEqual(["silent"])
    transcript.add("reasoning")
    await advance("2s")
    expect(await eventsOf(team, "stall.ended")).toHaveLength(1)
  })

  test.each(["2s", "2m"])("a long tool call is named by the time that a silence of %s is reported", async (silent) => {
    const { transcript, advance, mailFor } = await start(`timing: { silent: ${silent} }`)
    transcript.call("exec_command", { cmd: "make all" })
    await advance(silent)
    await advance("5s")
    expect(await mailFor("lena")).toEqual([expect.stringMatching(/ada is in a long call of exec_command.*make all/s)])
  })

  test("polls that find nothing new use no transaction, and they end with the work", async () => {
    const { ada, transcript, advance, hub } = await start()
    const { monitor, parts } = hub.runtime
    await advance("4s")
    let transactions = 0
    for (const method of ["read", "write"]) {
      const original = hub.database[method].bind(hub.database)
      hub.database[method] = (work) => {
        transactions++
        return original(work)
      }
    }
    for (const _ of [1, 2, 3, 4]) {
      transcript.add("reasoning")
      await advance("2s")
    }
    expect([transactions, monitor.isWatching]).toEqual([0, true])

    await ada.as.call("finishTask", { id: "t1", result: "Done." })
    await ada.stop()
    await advance("1h")
    expect(monitor.isWatching).toBe(false)
    let timers = 0
    const { at } = parts.clock
    parts.clock.at = (...args) => {
      timers++
      return at.apply(parts.clock, args)
    }
    await advance("1m")
    expect(timers).toBe(0)
  })

  test("a person's own turn is polled only once its agent has work", async () => {
    const { open, lead, advance, hub } = await startStallTeam(dialect)
    await (await open("bob")).hook("prompt")
    await advance("4s")
    expect(hub.runtime.monitor.isWatching).toBe(false)
    await lead.as.call("addTask", { title: "Parse", owner: "bob" })
    await advance("2s")
    expect(hub.runtime.monitor.isWatching).toBe(true)
  })

  test("a transcript that has gone is no error", async () => {
    const { transcript, advance, stalls, member } = await start()
    rmSync(dirname(transcript.path), { recursive: true })
    await advance("1m")
    expect([await stalls(), (await member("ada")).state]).toEqual([[], "working"])
  })
})

test.skipIf(!inject("postgres"))("of two hubs that can see a window, one records its dead turn", async () => {
  const { home, startHub, clock } = await startHubs()
  await startHub(SHOP)
  const team = { root: dirname(home.settingsFile.path), human: home.as("human"), as: home.as }
  const tess = await openWindow(team, { name: "tess", client: "codex" })
  const transcript = newCodexTranscript(tess.conversation)
  await home.as("ralph").send("tess", "Hello")
  await tess.hook("prompt", { isWake: true, transcript: transcript.path })
  transcript.fail("unauthorized")
  await clock.advance("10s")
  expect(await eventsOf(team, "stall.began")).toMatchObject([{ data: { member: "tess", cause: "api_error" } }])
  expect(await eventsOf(team, "stall.reported")).toHaveLength(1)
})
