import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startRoom } from "../../../test/support/rooms.js"
import { refusal, texts } from "../../../test/support/team.js"
import { toFailure } from "../../core/errors.js"

const SECRET = "xylophone"

/** The operations whose answers to this member hold the secret. */
async function whereSeen(member, id, room) {
  const calls = [
    ...["show", "snapshot", "explainRoute", "claimRoute"].map((name) => [name, { id }]),
    ...[{}, { member: room }, { member: "tess" }, { thread: id }].map((input) => ["history", input]),
    ["search", { words: "password" }],
    ["audit", { after: 0, limit: 1000 }],
    ...["inbox", "digest", "status", "standup"].map((name) => [name, {}]),
  ]
  const seen = new Set()
  for (const [name, input] of calls)
    if (JSON.stringify(await member.call(name, input).catch(toFailure)).includes(SECRET)) seen.add(name)
  return [...seen]
}

onEachDatabase((dialect) => {
  test.for(["general", "vault"])("a post withdrawn from %s stays only with those who were handed it", async (room) => {
    const { human, tess, dana, finn, sam, withToken, tokenFor, restart } = await startRoom(dialect)
    await human.call("createRoom", { name: "vault", members: "tess,dana,finn,sam" })
    const { id } = await tess.request(room, `The postgres password is ${SECRET}, is it slow?`, {
      tags: [SECRET],
      ref: "file:notes.md",
      snapshot: { text: SECRET },
    })
    await dana.read()
    await dana.reply(id, "No.")
    await tess.send("finn", "See this.", { ref: `message:${id}` })
    await human.call("overrideRoute", { id, to: "dana,sam" })
    expect(await whereSeen(finn, id, room)).toEqual(
      expect.arrayContaining(["show", "snapshot", "history", "search", "audit", "digest"]),
    )

    await tess.withdraw(id)
    await dana.reply(id, "And never was.")
    await restart()
    for (const member of [finn, sam, withToken(await tokenFor("finn"))])
      expect(await whereSeen(member, id, room)).toEqual([])
    expect((await refusal(finn.send("sam", "Look", { ref: `message:${id}` }))).code).toBe("not_found")
    expect((await finn.call("audit", {})).events.filter(({ message }) => message === id)).toMatchObject([
      { type: "message.withdrawn" },
    ])
    for (const member of [tess, dana, human]) expect(await member.show(id)).toMatchObject({ withdrawn: true })
  })
})

test("a room's history shows a replacement, and not the post that it replaced", async () => {
  const { tess, finn } = await startRoom("sqlite")
  await tess.send("general", "Corrected", { replaces: (await tess.send("general", SECRET)).id })
  expect(texts((await finn.call("history", { member: "general" })).messages)).toEqual(["Corrected"])
})

test("the digest forgets a withdrawn post's words, unless another post taught them too", async () => {
  const { post, dana, human } = await startRoom("sqlite")
  const answered = async (text) => {
    const { id } = await post(text)
    await dana.reply(id, "Yes.")
    return id
  }
  const topics = async () => (await human.call("digest", {})).agents[0].topics.map(({ topic }) => topic).sort()
  await answered("Is postgres up?")
  const ids = [await answered(`Is postgres ${SECRET}?`), await answered(`Is ${SECRET} postgres?`)]
  expect(await topics()).toEqual(["postgres", SECRET])
  for (const id of ids) await human.withdraw(id)
  expect(await topics()).toEqual(["postgres"])
})
