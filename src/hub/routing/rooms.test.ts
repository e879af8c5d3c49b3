import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startRoom } from "../../../test/support/rooms.js"
import { modes, refusal, texts } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  test("a room is created, joined, left and listed, and only its members read it", async () => {
    const team = await startRoom(dialect)
    const { dana, finn, tess, human } = team
    expect(await dana.call("createRoom", { name: "#Data", members: "tess" })).toMatchObject({
      name: "Data",
      members: ["dana", "tess"],
    })
    const { id } = await dana.send("data", "The secret index plan")
    await team.restart()
    expect(texts((await tess.call("history", { member: "#data" })).messages)).toEqual(["The secret index plan"])
    expect((await tess.call("search", { words: "secret" })).messages).toMatchObject([{ to: ["Data"], room: "Data" }])
    expect((await finn.call("search", { words: "secret" })).messages).toEqual([])
    for (const call of [() => finn.call("history", { member: "data" }), () => finn.send("data", "Hello")])
      expect((await refusal(call())).message).toBe("finn is not in the room Data.")
    expect((await refusal(finn.show(id))).code).toBe("not_found")

    await finn.call("joinRoom", { name: "data" })
    await tess.call("leaveRoom", { name: "data" })
    expect([(await finn.show(id)).id, (await refusal(tess.show(id))).code]).toEqual([id, "not_found"])
    expect((await human.call("rooms", {})).rooms.map(({ name, members }) => [name, members.length])).toEqual([
      ["general", 5],
      ["coordination", 5],
      ["Data", 2],
    ])
  })

  test("two agents exchange five messages in coordination, and no human or third agent gets any", async () => {
    const { dana, finn, human, agentsWithMail } = await startRoom(dialect)
    const first = await finn.send("coordination", "Which indexes does the slow query need?", { kind: "question" })
    expect(first).toMatchObject({ route: "room", routing: { mode: "solo", responders: ["dana"], final: true } })
    for (const [index, speaker] of [dana, finn, dana, finn].entries()) {
      const [last] = await speaker.read({ wait: "1s" })
      const receipt = await speaker.reply(last.id, `Point ${index}`)
      expect([receipt.room, Object.values(modes(receipt))]).toEqual(["coordination", ["wake"]])
    }
    const { messages } = await human.call("history", { member: "coordination" })
    expect(messages.map(({ from, thread }) => [from, thread])).toEqual(
      ["finn", "dana", "finn", "dana", "finn"].map((name) => [name, first.id]),
    )
    expect([await finn.requestState(first.id), await agentsWithMail(), await human.inbox()]).toEqual([
      "answered",
      ["dana"],
      [],
    ])
  })
})

test("rooms, members and groups share one namespace, and the built-in rooms can't be left", async () => {
  const { dana, human, withToken, tokenFor } = await startRoom("sqlite")
  await human.call("createRoom", { name: "data" })
  for (const [operation, input] of [
    ["createRoom", { name: "Tess" }],
    ["createRoom", { name: "GENERAL" }],
    ["join", { name: "data" }],
    ["join", { name: "sam", groups: "data" }],
  ])
    expect((await refusal(human.call(operation, input))).code).toBe("conflict")
  expect((await refusal(dana.call("leaveRoom", { name: "general" }))).message).toContain("nobody can leave")
  expect((await refusal(dana.call("joinRoom", { name: "dta" }))).message).toContain("Did you mean data?")
  expect((await refusal(dana.send("genral", "Hi"))).message).toContain("Did you mean general?")
  expect((await refusal(dana.send("general,coordination", "Hi"))).message).toContain("one room")
  const guest = withToken(await tokenFor("finn"))
  expect((await refusal(guest.call("joinRoom", { name: "data" }))).code).toBe("unknown_name")
  expect((await guest.call("rooms", {})).rooms).toHaveLength(2)
})

test("the words that the router learns in a private room stay in it", async () => {
  const { human, finn, tess, post, explain, restart } = await startRoom("sqlite")
  await human.call("createRoom", { name: "vault", members: "dana,finn,sam" })
  const ask = (room) => human.send(room, "Who looks after the xylophone?")
  await human.call("overrideRoute", { id: (await ask("vault")).id, to: "finn,sam" })
  await restart()
  const digestFor = async (member) => JSON.stringify(await member.call("digest", {}))
  for (const member of [human, finn]) expect(await digestFor(member)).toContain("xylophone")
  expect(await digestFor(tess)).not.toContain("xylophone")
  expect((await ask("vault")).routing.responders.toSorted()).toEqual(["finn", "sam"])

  const outside = await ask("general")
  expect(JSON.stringify(await explain(outside.id))).not.toMatch(/xylophone|override/)
  await finn.reply(outside.id, "I do.")
  expect((await post("Is the xylophone tuned?")).routing.responders).toEqual(["finn"])
  expect(await digestFor(tess)).toContain("xylophone")
})

test("a human's question wakes the one responder, which is told its role and why", async () => {
  const { post, dana, agentsWithMail } = await startRoom("sqlite")
  const receipt = await post("Why are these queries so slow?")
  expect(receipt).toMatchObject({
    request: { state: "open" },
    routing: { responders: ["dana"], deferred: ["finn", "tess", "sam"] },
  })
  expect(await agentsWithMail()).toEqual(["dana"])
  expect(await dana.read()).toMatchObject([
    { to: ["general"], note: expect.stringMatching(/^You answer this: dana .*"(slow|queries)"/) },
  ])
})

test.for([
  ["@finn why are the queries slow?", ["finn"]],
  ["Finn, Tess: have a look", ["finn", "tess"]],
  ["Everyone, stop pushing to main", ["dana", "finn", "tess", "sam"]],
  ["finn said that the migrations on postgres are slow", ["dana"]],
])("%j goes to %j", async ([text, responders]) => {
  const { post, agentsWithMail } = await startRoom("sqlite")
  expect((await post(text)).routing.responders.toSorted()).toEqual(responders.toSorted())
  expect(await agentsWithMail()).toEqual(responders)
})

test("a reply, and a follow-up, stay with the agent that the person was talking to", async () => {
  const { post, finn, human } = await startRoom("sqlite")
  const answer = await finn.reply((await post("Why is the layout broken?")).id, "A missing rule", { to: "human" })
  expect([answer.room, modes(answer)]).toEqual(["general", { human: "wake" }])
  expect((await post("And since when is that so?")).routing.responders).toEqual(["finn"])
  expect(modes(await human.reply(answer.id, "Is postgres slow because of it?"))).toEqual({ finn: "wake" })
  expect((await human.reply(answer.id, "Between us", { to: "tess" })).route).toBe("direct")
})

test.for([
  ["message", "The migrations are in", {}],
  ["inform", "The migrations are in", {}],
  ["inform", "@tess the migrations are in", { tess: "quiet" }],
  ["message", "@human the migrations are in", { human: "wake" }],
  ["flag", "The migrations lock postgres", { dana: "wake" }],
  ["propose", "Drop two indexes", { dana: "wake" }],
])("an agent's %s %j reaches %j", async ([kind, text, expected]) => {
  const receipt = await (await startRoom("sqlite")).finn.send("coordination", text, { kind })
  expect(modes(receipt)).toEqual(expected)
  expect(receipt.notes.some((note) => note.startsWith("Nobody is woken"))).toBe(Object.keys(expected).length === 0)
})

test("a post is never routed to its author, and with no other agent it goes to the room's humans", async () => {
  const { dana, human } = await startRoom("sqlite")
  expect((await dana.request("coordination", "Why are postgres queries slow?")).routing.responders).not.toContain(
    "dana",
  )
  await dana.call("createRoom", { name: "alone" })
  expect((await refusal(dana.request("alone", "Anyone?"))).message).toBe("nobody in alone but dana could answer.")
  await human.call("joinRoom", { name: "alone" })
  expect(modes(await dana.request("alone", "Anyone?"))).toEqual({ human: "wake" })
})

test("a human's thanks wakes nobody", async () => {
  const { post } = await startRoom("sqlite")
  expect(Object.values(modes(await post("Thanks!")))).toEqual(["quiet"])
})

test("a post for a member outside the room is never given to another in its place", async () => {
  const { human, dana, agentsWithMail } = await startRoom("sqlite")
  await human.call("createRoom", { name: "data", members: "dana,tess" })
  for (const sending of [
    () => human.send("data", "@finn look at this"),
    () => human.send("data", "Finn, are the queries slow?"),
    () => dana.request("data", "@finn are the queries slow?"),
  ])
    expect((await refusal(sending())).message).toBe("finn is not in data, so the post was not sent.")
  expect(await agentsWithMail()).toEqual([])

  const note = "finn is not in data, and won't get it."
  const both = await human.send("data", "@finn @dana look at this")
  expect([modes(both), both.notes[0]]).toEqual([{ dana: "wake" }, note])
  expect((await human.send("data", "@all and @finn: look at this")).notes).toContain(note)
  expect(modes(await human.send("data,finn", "@finn look at this"))).toEqual({ finn: "wake" })
})

test("a former name in a post reaches the renamed member", async () => {
  const { post, human } = await startRoom("sqlite")
  await human.call("rename", { name: "finn", to: "fiona" })
  expect(modes(await post("@finn why are the queries slow?"))).toEqual({ fiona: "wake" })
})

test("a reason says neither that an agent has answered, nor that it is replied to, unless that is so", async () => {
  const { post, human, dana, as } = await startRoom("sqlite")
  for (const text of ["Where are the invoices?", "Who sends the invoices?"])
    await human.call("overrideRoute", { id: (await post(text)).id, to: "tess" })
  const { scores } = await human.call("explainRoute", { id: (await post("Are the invoices late?")).id })
  const { evidence } = scores.find(({ name }) => name === "tess")
  expect(evidence).toContain('has taken or been given posts about "invoices"')
  expect(evidence.join()).not.toMatch(/answered|handled/)

  await human.call("join", { name: "pat", human: true })
  const byAgent = await dana.send("general", "The index is rebuilt")
  expect((await human.reply(byAgent.id, "And the cache?")).routing.reason).toBe("dana is the one that it replies to")
  const byPerson = await as("pat").send("general", "FYI", { kind: "heads_up" })
  expect((await human.reply(byPerson.id, "@tess see this")).routing.reason).toBe("tess is addressed by name")
})

test("the hub says how the team is, in the room, and its notice is not routed or learned from", async () => {
  const { post, human, finn, agentsWithMail } = await startRoom("sqlite")
  await finn.send("human", "The private question", { kind: "escalation" })
  const receipt = await post("How is the team doing?", { kind: "request" })
  expect(receipt).toMatchObject({ deliveries: [], request: { state: "answered" } })
  const answer = await human.call("answer", { id: receipt.id })
  expect(answer).toMatchObject({ id: receipt.answer, from: "earshot", room: "general", replyTo: receipt.id })
  expect(answer.text).toMatch(/^- dana: working, inspired, energy 100%\n[^?]*1 thing needs you/)
  expect(answer.text).not.toContain("private")
  expect([await agentsWithMail(), (await human.call("digest", {})).lessons]).toEqual([[], 0])
  expect((await post("Tess, how is the team doing?")).routing.responders).toEqual(["tess"])
})

test("a resting agent gives way to its buffer unless it is named, and an offline one is waited for", async () => {
  const { post, human, finn, clock, markOnline } = await startRoom("sqlite")
  await human.call("rest", { name: "dana" })
  expect((await post("Why are the queries slow?")).routing).toMatchObject({
    responders: ["sam"],
    reason: expect.stringContaining("stands in for dana"),
  })
  expect(modes(await post("@dana why?"))).toEqual({ dana: "wake" })
  expect(modes(await finn.request("general", "@dana which index?"))).toEqual({ dana: "wake" })
  await clock.advance("2h")
  await markOnline(["finn", "tess", "sam"])
  const receipt = await post("Which postgres indexes are missing?")
  expect(receipt.deliveries).toMatchObject([{ to: "dana", absence: "offline, last seen 2 h ago" }])
})

test("a profile given on joining is used, and a recipient that a rule denies is not picked", async () => {
  const { post, human, finn } = await startRoom(
    "sqlite",
    "rules: [{ when: { from: finn, to: dana }, then: { deny: not directly } }]",
  )
  await human.call("join", { name: "kim", skills: "terraform, helm", subjects: ["invoices"] })
  for (const text of ["Is the helm chart current?", "Where are the invoices?"])
    expect((await post(text)).routing.responders).toEqual(["kim"])
  expect((await finn.request("general", "Why are postgres queries slow?")).routing.responders).not.toContain("dana")
})

test("an @group addresses its members, and a mistyped or retired @name is pointed out", async () => {
  const { post, human } = await startRoom("sqlite")
  for (const name of ["ada", "bo"]) await human.call("join", { name, groups: "mobile" })
  expect((await post("@Mobile: why are the queries slow?")).routing.responders).toEqual(["ada", "bo"])
  expect((await post("@tses, why are the queries slow?")).notes).toContain(
    'Nobody is called "tses". Did you mean tess?',
  )
  await human.call("retire", { name: "bo" })
  expect((await refusal(post("Is it slow, @bo?"))).message).toBe("bo has retired, so the post was not sent.")
  const code = await post("Are the queries slow in `@mobile`, @mobile/app, a@mobile or @media rules?")
  expect([code.routing.responders, code.notes.length]).toEqual([["dana"], 1])
})

test("the receipt says why nobody, everyone or a resting agent gets a post", async () => {
  const { post, finn, human } = await startRoom("sqlite")
  expect((await finn.send("coordination", "Who knows postgres?")).notes.join()).toContain("with the kind question")
  expect((await post("Everyone, stop")).routing.reason).toBe("everyone is addressed")
  await human.call("rest", { name: "dana" })
  await human.call("pause", { name: "sam" })
  expect((await post("Why are the postgres queries slow?")).notes.join()).toMatch(/dana is resting.*sam is paused/)
})

test("the role operations is enough to be asked about production", async () => {
  const { post } = await startRoom("sqlite", "  ira: { role: operations }\n")
  expect((await post("Is the disk on staging full?")).routing.responders).toEqual(["ira"])
})

test.for([
  { subject: "The postgres migrations" },
  { data: { pr: 7 } },
  { ref: { type: "url", value: "https://example.com/7" } },
])("a question about the status of %j is for an agent", async (about) => {
  const { post, agentsWithMail } = await startRoom("sqlite")
  await post("Status?", about)
  expect(await agentsWithMail()).toHaveLength(1)
})
