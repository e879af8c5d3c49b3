import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam } from "../../../test/support/team.js"
import { openWindow } from "../../../test/support/windows.js"

onEachDatabase((dialect) => {
  test("a member is working when it has just acted, and offline when not heard from for three minutes", async () => {
    const { tess, clock, member } = await startTeam(dialect)
    expect(await member("tess")).toMatchObject({ state: "offline", lastSeen: null })
    await tess.inbox()
    await clock.advance("179s")
    expect((await member("tess")).state).toBe("working")
    await clock.advance("1s")
    expect(await member("tess")).toMatchObject({ state: "offline", lastSeen: "2030-01-07T09:00:00.000Z" })
  })

  test("a member is idle for as long as it waits, and working once it is woken", async () => {
    const { ralph, tess, clock, begin, member } = await startTeam(dialect)
    const wait = await begin(tess.take({ wait: true }))
    await clock.advance("5h")
    expect((await member("tess")).state).toBe("idle")
    await ralph.send("tess", "Hello")
    await wait.result
    expect((await member("tess")).state).toBe("working")
  })

  test("a member whose wait is cut off is offline at once, and after a restart", async () => {
    const { tess, begin, member, restart } = await startTeam(dialect)
    await tess.send("ralph", "Hello")
    const connection = new AbortController()
    const wait = await begin(tess.call("take", { wait: true }, { signal: connection.signal }))
    connection.abort()
    await refusal(wait.result)
    expect((await member("tess")).state).toBe("offline")
    await restart()
    expect((await member("tess")).state).toBe("offline")
  })

  test("members whose windows were closed or killed stay offline across restarts, until they act again", async () => {
    const team = await startTeam(dialect)
    const [closed, killed] = [await openWindow(team, { name: "tess" }), await openWindow(team, { name: "ira" })]
    const states = () => Promise.all(["tess", "ira", "ralph"].map(async (name) => (await team.member(name)).state))
    for (const window of [closed, killed]) await window.hook("prompt")
    await team.ralph.send("human", "I have no window.")
    await closed.hook("end")
    await killed.kill()
    for (const _ of ["first", "second"]) {
      await team.restart({ downFor: "1s" })
      expect(await states()).toEqual(["offline", "offline", "working"])
    }

    await team.tess.send("human", "From a script.")
    await team.restart()
    expect(await states()).toEqual(["working", "offline", "working"])
  })

  test("a member that is blocked on the human's answer is waiting", async () => {
    const { ralph, begin, member } = await startTeam(dialect)
    const { id } = await ralph.request("human", "May I?")
    await begin(ralph.call("answer", { id, wait: true }))
    expect((await member("ralph")).state).toBe("waiting")
  })

  test("when a member last acted is known after a restart", async () => {
    const { tess, restart, member } = await startTeam(dialect)
    await tess.send("ralph", "Hello")
    await restart({ downFor: "1h" })
    expect(await member("tess")).toMatchObject({ state: "offline", lastSeen: "2030-01-07T09:00:00.000Z" })
  })
})
