import { expect, test } from "vitest"
import { interceptCommits, onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, texts } from "../../../test/support/team.js"
import { isInFiles, placesOf } from "../../../test/support/traces.js"
import { SPOILED } from "../store/database.js"

const SETTINGS = `members:
  ralph: { role: lead }
  tess: { role: tester, profile: Writes tests. }
  ira: { role: operations, profile: Runs the database. }
`

onEachDatabase((dialect) => {
  test("an erased post leaves no trace in the index, the digest, its routing, its file or its receipt", async () => {
    const team = await startTeam(dialect, SETTINGS)
    const { human, ira, tess } = team
    const post = { kind: "request", key: "k", ref: "file:notes.md", snapshot: { text: "zanzibarite, in a file" } }
    const first = await human.send("general", "Is the zanzibarite database up? Call oulipo", post)
    await human.call("overrideRoute", { id: first.id, to: ["tess", "ira"], key: "o" })
    await ira.reply(first.id, "It is.")
    const second = await human.send("general", "And the zanzibarite replica?", { key: "k2" })
    await tess.call("explainRoute", { id: second.id })
    await human.call("join", { name: "sam", profile: "Writes the docs." })
    await human.call("overrideRoute", { id: second.id, to: ["sam"] })
    expect((await human.call("search", { words: "zanzibarite" })).messages).toHaveLength(2)
    expect(await placesOf(team, "zanzibarite")).toEqual(expect.arrayContaining(["digests", "routings", "snapshots"]))
    const { head } = await human.call("verify", {})

    for (const { id } of [first, second]) expect(await human.call("erase", { id })).toEqual({ messages: 1, tasks: 0 })
    if (dialect === "sqlite") expect(await isInFiles(team, "zanzibarite")).toBe(false)
    await team.restart()
    expect([await placesOf(team, "zanzibarite"), await placesOf(team, "oulipo")]).toEqual([[], []])
    expect((await human.call("search", { words: "zanzibarite" })).messages).toEqual([])
    expect(await human.show(first.id)).toMatchObject({ text: "(erased)", erased: true, from: "human", ref: null })
    expect(texts((await human.call("history", { member: "general" })).messages)).toContain("It is.")
    expect(await human.call("verify", { head })).toMatchObject({ ok: true })
    const again = await refusal(human.send("general", "And the zanzibarite replica?", { key: "k2" }))
    expect(again.message).toContain("was done before")
    expect(await human.call("erase", { id: first.id })).toEqual({ messages: 0, tasks: 0 })
  })

  test("erasing a member removes its messages, its words in tasks, and what the hub repeated of them", async () => {
    const team = await startTeam(dialect, SETTINGS)
    const { human, ralph, tess, ira } = team
    await tess.call("join", { name: "tess", profile: "Knows quixotherm." })
    await tess.call("report", { activity: "quixotherm" })
    await Promise.all(Array.from({ length: 120 }, (_, n) => tess.send("ralph", `quixotherm ${n}`, { key: `k${n}` })))
    await ralph.read()
    const asked = await tess.request("ira", "quixotherm?")
    const { id } = await tess.call("addTask", { title: "Check quixotherm", owner: "ira", complexity: "high", key: "t" })
    await ira.call("claimTask", { id, key: "c" })
    await ira.call("handOffTask", { id, to: "ralph", text: "Yours." })
    await ralph.call("claimTask", { id })
    await ralph.call("finishTask", { id, result: "Fine." })
    const own = await ralph.call("addTask", { title: "Ship", owner: "tess" })
    await tess.call("progressTask", { id: own.id, text: "quixotherm is half done" })
    await tess.call("finishTask", { id: own.id, result: "quixotherm is done" })
    await ralph.send("ira", "This stays.")
    await team.clock.advance("24h")
    await human.call("search", { words: "quixotherm" })

    expect((await refusal(tess.call("erase", { member: "tess" }))).code).toBe("forbidden")
    expect(await human.call("erase", { member: "TESS" })).toMatchObject({ tasks: 2 })
    expect(await placesOf(team, "quixotherm")).toEqual([])
    if (dialect === "sqlite") expect(await isInFiles(team, "quixotherm")).toBe(false)
    expect(await human.requestState(asked.id)).toBe("withdrawn")
    expect(texts(await ira.inbox())).toContain("This stays.")
    expect(await human.call("task", { id: own.id })).toMatchObject({ title: "Ship", result: "(erased)" })
    expect(await human.call("verify", {})).toMatchObject({ ok: true })
  })

  test("erasing a member skips nothing when each of its steps is undone and run again", async () => {
    const team = await startTeam(dialect, SETTINGS)
    await team.tess.send("ira", "The zanzibar plan.")
    let commits = 0
    const mend = interceptCommits(team.hub.database, () => {
      if (commits++ % 2 === 0) throw Object.assign(new Error("a statement failed"), { code: SPOILED })
    })
    expect(await team.human.call("erase", { member: "tess" })).toMatchObject({ messages: 1 })
    mend()
    expect(await placesOf(team, "zanzibar")).toEqual([])
  })

  test("a file that another message refers to stays", async () => {
    const { human, ralph } = await startTeam(dialect)
    const file = { ref: "file:notes.md", snapshot: { text: "shared" } }
    const [one, other] = [await ralph.send("tess", "one", file), await ralph.send("ira", "other", file)]
    await human.call("erase", { message: one.id })
    expect((await human.call("snapshot", { id: other.id })).content).toBe("shared")
  })

  test("verify still finds an edit of an erased message, and an erasure that the log doesn't have", async () => {
    const { human, ralph, sql } = await startTeam(dialect)
    const [erased, kept] = [await ralph.send("tess", "one"), await ralph.send("tess", "other")]
    await human.call("erase", { message: erased.id })
    await sql(
      `update messages set salt = '', content = (select content from messages where id = '${erased.id}') where id = '${kept.id}'`,
    )
    expect((await human.call("verify", {})).problem).toContain(kept.id)
    await sql(`update messages set sender = 1 where id = '${erased.id}'`)
    expect((await human.call("verify", {})).problem).toContain(erased.id)
  })
})

test.for(["member", "message"])("erasing a %s removes an option that the hub copied into a reply", async (what) => {
  const team = await startTeam("sqlite", SETTINGS)
  const { human, ralph, tess, ira } = team
  const { id } = await tess.send(["ira", "ralph"], "Which?", { options: ["Neither", "quixotherm"] })
  const byNumber = await ira.reply(id, "2", { subject: "My vote", key: "k" })
  const inWords = await ralph.reply(id, "neither")

  const erased = await human.call("erase", what === "member" ? { member: "tess" } : { id })
  expect(erased).toEqual({ messages: 2, tasks: 0 })
  expect(await placesOf(team, "quixotherm")).toEqual([])
  expect(await human.show(byNumber.id)).toMatchObject({ subject: "My vote", text: "(erased)", choice: "(erased)" })
  expect(await human.show(inWords.id)).toMatchObject({ text: "Neither", choice: "Neither" })
  expect(await human.call("verify", {})).toMatchObject({ ok: true })
})

test("erasing a member ends its reservations, tells it so, and leaves the others'", async () => {
  const team = await startTeam("sqlite", SETTINGS)
  const { human, tess, ira } = team
  await tess.call("reserve", { patterns: ["quixotherm.ts"], key: "a" })
  await ira.call("reserve", { patterns: ["*.ts"], worktree: "elsewhere", key: "b" })

  await human.call("erase", { member: "tess" })
  expect(await placesOf(team, "quixotherm")).toEqual([])
  expect((await human.call("reservations", {})).reservations).toMatchObject([{ holder: "ira" }])
  expect(texts(await tess.read())).toEqual([expect.stringContaining("which ended your reservations")])

  await tess.call("reserve", { patterns: ["quixotherm.md"], for: "1m" })
  await team.clock.advance("2m")
  await human.call("erase", { member: "tess" })
  expect(await placesOf(team, "quixotherm")).toEqual([])
})
