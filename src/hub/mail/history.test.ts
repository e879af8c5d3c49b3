import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, texts } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  async function withConversation() {
    const team = await startTeam(dialect)
    const { ralph, tess, ira } = team
    const { id } = await ralph.send("tess", "r→t")
    await ira.send("ralph", "i→r")
    const reply = await tess.reply(id, "t→r")
    await tess.send("ira", "t→i")
    await ralph.send("all", "r→all")
    const history = async (input, viewer = team.human) => texts((await viewer.call("history", input)).messages)
    return { ...team, history, reply }
  }

  test("the history of a member, or of a pair in both directions, is newest first", async () => {
    const { history, ira } = await withConversation()
    expect(await history({})).toEqual(["r→all", "t→i", "t→r", "i→r", "r→t"])
    expect(await history({ member: "ira" })).toEqual(["r→all", "t→i", "i→r"])
    expect(await history({}, ira)).toEqual(["r→all", "t→i", "i→r"])
    for (const pair of [
      { member: "ralph", with: "tess" },
      { member: "@Tess", with: "ralph" },
    ])
      expect(await history(pair)).toEqual(["r→all", "t→r", "r→t"])
  })

  test("a thread is found from any message in it", async () => {
    const { history, ralph, reply } = await withConversation()
    await ralph.reply(reply.id, "again")
    expect(await history({ thread: reply.id.toUpperCase() })).toEqual(["again", "t→r", "r→t"])
  })

  test.for([
    ["history", {}],
    ["history", { member: "ralph" }],
    ["history", { member: "ralph", with: "tess" }],
    ["search", { words: "note" }],
  ])("paging through %s %j misses and repeats nothing while new mail arrives", async ([operation, input]) => {
    const { ralph, tess, human } = await startTeam(dialect)
    for (const n of [1, 2, 3]) await ralph.send("tess", `note ${n}`)
    await tess.send("ralph", "note 4")
    const first = await human.call(operation, { ...input, limit: 2 })
    await ralph.send("tess", "note 5")
    const second = await human.call(operation, { ...input, limit: 2, cursor: first.next })
    expect([texts(first.messages), texts(second.messages), second.next]).toEqual([
      ["note 4", "note 3"],
      ["note 2", "note 1"],
      null,
    ])
  })

  test("a mistyped name or cursor is refused, not answered with an empty page", async () => {
    const { human } = await startTeam(dialect)
    expect((await refusal(human.call("history", { member: "tses" }))).message).toContain("Did you mean tess?")
    expect((await refusal(human.call("history", { cursor: "abc" }))).message).toContain("not a cursor")
    expect((await refusal(human.call("search", { words: "?!" }))).message).toContain("no letters or digits")
  })

  test("search finds every word by its beginning, in any part, script, letter case or accent", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const text = "Le café isn't ready: src/auth_token.ts, 東京都の天気, Ошибка, 배포 완료, ΟΔΟΣ, ພາສາລາວ"
    await ralph.send("tess", text, {
      subject: "Deployment",
      data: { host: ["alpha-7"] },
      ref: "commit:3f2a9c",
      tags: "infra",
    })
    await ralph.send("tess", "Something else")
    const found = async (words) => texts((await tess.call("search", { words })).messages)
    for (const words of [
      "CAFE",
      "deploy ready",
      "alpha 7",
      "3f2a",
      "infra",
      "auth_token.ts",
      "isn't",
      "京都",
      "ລາວ",
      "気",
      "ошибка",
      "배포",
      "οδος",
      '"café" (ready*',
    ])
      expect(await found(words), words).toEqual([text])
    for (const words of ["ployment", "café something", "café OR something", "大阪"])
      expect(await found(words), words).toEqual([])
  })

  test("search catches up on a backlog, and across a restart", async () => {
    const { ralph, tess, restart } = await startTeam(dialect)
    const count = async () => (await tess.call("search", { words: "note", limit: 1000 })).messages.length
    await Promise.all(Array.from({ length: 201 }, () => ralph.send("tess", "note")))
    expect(await count()).toBe(201)
    await restart()
    await ralph.send("tess", "note")
    expect(await count()).toBe(202)
  })

  test("search gets past a long run of messages that have no words", async () => {
    const { ralph, tess } = await startTeam(dialect)
    await Promise.all(Array.from({ length: 100 }, () => ralph.send("tess", "👍")))
    await ralph.send("tess", "needle")
    expect(texts((await tess.call("search", { words: "needle" })).messages)).toEqual(["needle"])
  })

  test("a message with as many distinct words as fit doesn't break search", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const words = Array.from({ length: 200_000 }, (_, index) => index.toString(36))
    await ralph.send("tess", `needle ${"x".repeat(5000)} ${words.join(" ")}`)
    expect((await tess.call("search", { words: "needle" })).messages).toHaveLength(1)
  })

  test("a member that is brought into a thread can look it up by the thread's id", async () => {
    const { history, ralph, ira, reply } = await withConversation()
    const { id } = await ralph.reply(reply.id, "What do you think?", { to: "ira" })
    expect(await history({ thread: (await ira.show(id)).thread }, ira)).toEqual(["What do you think?"])
  })
})

test("a former name finds its member's history, until another member takes it", async () => {
  const { human, ralph } = await startTeam("sqlite")
  const history = async (input) => texts((await human.call("history", input)).messages)
  await ralph.send("tess", "Before")
  await human.call("rename", { name: "tess", to: "tina" })
  await ralph.send("tina", "After")
  expect(await history({ member: "tess" })).toEqual(["After", "Before"])
  expect(await history({ member: "ralph", with: "Tess" })).toEqual(["After", "Before"])

  await human.call("join", { name: "tess" })
  expect(await history({ member: "tess" })).toEqual([])
})
