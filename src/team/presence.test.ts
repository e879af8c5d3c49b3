import { expect, test } from "vitest"
import { onEachDatabase } from "../../test/support/databases.js"
import { refusal, startTeam } from "../../test/support/team.js"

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

  test("a member whose wait is cut off is offline at once", async () => {
    const { tess, begin, member } = await startTeam(dialect)
    const connection = new AbortController()
    const wait = await begin(tess.call("take", { wait: true }, { signal: connection.signal }))
    connection.abort()
    await refusal(wait.result)
    expect((await member("tess")).state).toBe("offline")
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
