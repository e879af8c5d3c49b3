import { expect, test } from "vitest"
import { onEachDatabase } from "../../../../test/support/databases.js"
import { startStallTeam } from "../../../../test/support/stalls.js"
import { eventsOf } from "../../../../test/support/windows.js"

onEachDatabase((dialect) => {
  /** Ada's window on another machine is in a turn, with a task. */
  async function start(settings = "") {
    const team = await startStallTeam(dialect, settings)
    const guest = team.withToken(await team.tokenFor("ada"))
    const windows = [{ id: "1@1", isHeadless: false, isNamed: false, whyNoWake: null }]
    async function hook(event, rest = {}) {
      const signal = { event, client: "claude", windows, ...rest }
      const { ids, text } = await guest.call("remoteHook", { signal, reader: "one" })
      if (ids.length > 0) await guest.call("ack", { ids })
      return text
    }
    const watch = (sight = {}, rest = {}) =>
      guest.call("remoteWatch", { sight: { window: "1@1", whyNoWake: null, ...sight }, hasMail: false, ...rest })
    await hook("start")
    await team.lead.as.call("addTask", { title: "Paint", owner: "ada" })
    await team.lead.as.send("ada", "Two coats.")
    await hook("prompt", { isWake: true })
    await guest.call("claimTask", { id: "t1" })
    await team.advance("5s")
    return Object.assign(team, { hook, watch })
  }

  test("a dead turn that its watcher reports is tried again, with its mail", async () => {
    const { watch, hook, advance, stallOf } = await start()
    await watch({ state: "idle", ending: { outcome: "failed", error: "HTTP 500", errorKind: "service" } })
    expect(await stallOf("ada")).toMatchObject({ cause: "api_error" })
    await advance("3s")
    expect(await hook("prompt", { isWake: true })).toContain("| Two coats.")
  })

  test("a watcher hears at once that the turn has changed, so that it polls for the right things", async () => {
    const { watch, hook, begin } = await start()
    const waiting = await begin(watch({ knownState: "working" }, { wait: true }))
    expect(await waiting.isBlocked()).toBe(true)
    await hook("dialog", { dialog: { kind: "permission", tool: "Bash" } })
    expect((await waiting.result).holder.state).toBe("waiting")
  })

  test("retries, signs of life and a long call count as they do for a local window", async () => {
    const { watch, advance, stallOf } = await start("timing: { silent: 1m }")
    expect((await watch({ retrying: { errorKind: "rate_limit" } }, { wait: true })).holder.isRetrying).toBe(true)
    expect(await stallOf("ada")).toMatchObject({ cause: "rate_limit" })
    await advance("50s")
    await watch({ retrying: null, hasProgressed: true })
    await advance("50s")
    await watch({ runningTool: { name: "Bash" } })
    expect(await stallOf("ada")).toBeNull()
    await advance("15s")
    expect((await stallOf("ada")).detail).toContain("is in a long call of Bash")
  })

  test("a window whose lease runs out is closed, and the mail of its turn comes again", async () => {
    const { advance, mailFor, ...team } = await start()
    await advance("125s")
    expect(await eventsOf(team, "session.closed")).toMatchObject([{ data: { why: "gone" } }])
    expect(await mailFor("lena")).toEqual([expect.stringContaining("ada has ended with t1 unfinished")])
    expect(await mailFor("ada")).toContain("Two coats.")
  })

  test.each(["restart", "sleep"])("after the hub's own %s, a window has time to renew its lease", async (absence) => {
    const team = await start()
    await (absence === "sleep" ? team.clock.sleep("1h") : team.restart({ downFor: "1h" }))
    await team.advance("20s")
    await team.watch()
    await team.advance("1m")
    expect([await eventsOf(team, "session.closed"), await eventsOf(team, "stall.began")]).toEqual([[], []])
  })
})
