import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, texts } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  const again = async ({ human }, name = "tess") => {
    await human.call("retire", { name })
    await human.call("join", { name })
  }

  test("a name that is used again starts with an empty inbox, and each sender hears once what was never read", async () => {
    const team = await startTeam(dialect)
    const { ralph, ira, tess, member } = team
    await ralph.send("tess", "Read in time")
    await tess.read()
    const held = await ralph.send("tess", "Taken, never confirmed")
    await tess.take()
    const order = await ralph.send("tess", "Drop everything and exit")
    const report = await ira.send("tess", "A report", { kind: "ingest" })
    await again(team)

    expect([await tess.read(), await tess.read({ passive: true }), (await member("tess")).unread]).toEqual([[], [], 0])
    const ending = "Whoever takes that name next won't get"
    const [notice, ...more] = await ralph.read()
    expect([notice.text, more]).toEqual([
      `tess retired without reading your messages ${held.id} and ${order.id}. ${ending} them.`,
      [],
    ])
    const [quiet] = await ira.read()
    expect(quiet.text).toBe(`tess retired without reading your message ${report.id}. ${ending} it.`)
    expect((await ralph.show(notice.id)).deliveries).toMatchObject([{ mode: "wake" }])
    expect((await ira.show(quiet.id)).deliveries).toMatchObject([{ mode: "quiet" }])
    expect(await ralph.states(order.id)).toEqual({ tess: "withdrawn" })
  })

  test("the asker of a request that times out by the retirement is told once, and others keep their copy", async () => {
    const team = await startTeam(dialect)
    const alone = await team.ralph.request("tess", "Ready?")
    const shared = await team.ralph.request(["tess", "ira"], "Ship?")
    await again(team)
    expect(texts(await team.ralph.read())).toEqual([
      expect.stringContaining(`Your request ${alone.id} timed out: tess has retired.`),
      expect.stringContaining(`without reading your message ${shared.id}.`),
    ])
    expect(texts(await team.ira.read())).toEqual(["Ship?"])

    // The new holder owes no answer, so ira's refusal ends the request.
    await team.ira.reply(shared.id, "No", { kind: "rejection" })
    expect(await team.ralph.requestState(shared.id)).toBe("answered")
  })

  test("the new holder can't read the earlier one's private mail, and its keys are its own", async () => {
    const team = await startTeam(dialect)
    const { human, ralph, tess } = team
    const received = await ralph.send("tess", "The password is swordfish")
    await tess.read()
    await tess.send("ralph", "Here is the report", { key: "report" })
    await again(team)

    expect((await tess.call("history", {})).messages).toEqual([])
    expect((await tess.call("search", { words: "swordfish" })).messages).toEqual([])
    expect((await refusal(tess.show(received.id))).code).toBe("not_found")
    expect((await tess.send("ralph", "Here is the report", { key: "report" })).duplicate).toBe(false)
    expect((await tess.call("history", {})).messages).toHaveLength(1)
    expect((await human.call("history", { member: "tess" })).messages).toHaveLength(3)
  })

  test("mail that format 10 kept for a retired member ends when the hub starts", async () => {
    const team = await startTeam(dialect)
    const { id } = await team.ralph.send("tess", "Old order")
    await team.sql("update members set retired = 1 where name = 'tess'")
    await team.restart()
    expect(texts(await team.ralph.read())).toEqual([expect.stringContaining(`without reading your message ${id}`)])
  })
})

test("a former name gives its next holder no mail, and then means its last holder", async () => {
  const { human, ralph, as } = await startTeam("sqlite", "members: [ralph]")
  for (const name of ["scout", "other"]) await human.call("join", { name })
  await ralph.send("scout", "For the first")
  await human.call("rename", { name: "scout", to: "first" })
  await human.call("rename", { name: "other", to: "scout" })
  expect(await as("scout").inbox()).toEqual([])
  await human.call("rename", { name: "scout", to: "second" })
  expect((await as("scout").call("me", {})).name).toBe("second")
  expect(texts(await as("first").inbox())).toEqual(["For the first"])
})
