import { describe, expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startRoom } from "../../../test/support/rooms.js"
import { modes, refusal, texts } from "../../../test/support/team.js"
import { openWindow } from "../../../test/support/windows.js"

const QUESTION = "Why are the postgres queries slow?"

onEachDatabase((dialect) => {
  test("a silent responder is followed by the next, three in all, and then the human is told", async () => {
    const team = await startRoom(dialect, "timing: { offline: 1d }")
    const { post, explain, clock, pending } = team
    const { id } = await post(QUESTION)
    const seen = []
    for (let round = 0; round < 3; round++) {
      const [name] = (await explain(id)).responders
      seen.push(name)
      await team[name].read()
      await clock.advance("299s")
      expect((await explain(id)).responders).toEqual([name])
      await clock.advance("1s")
    }
    expect([new Set(seen).size, await pending()]).toEqual([3, []])
    await clock.advance("15m")
    expect(await pending()).toMatchObject([
      { kind: "escalation", summary: expect.stringContaining("dana read it but hasn't answered") },
    ])
    await team.dana.reply(id, "A missing index")
    expect([await team.human.requestState(id), await pending()]).toEqual(["answered", []])
    expect((await team.human.call("verify", {})).ok).toBe(true)
  })

  test("an override withdraws what is unread, tells who has read it, and teaches a digest that survives a restart", async () => {
    const team = await startRoom(dialect)
    const { post, human, dana, finn, agentsWithMail } = team
    const { id } = await post(QUESTION)
    expect(await human.call("overrideRoute", { id, to: "finn" })).toMatchObject({ responders: ["finn"], confidence: 1 })
    expect([await human.states(id), await dana.inbox()]).toEqual([{ dana: "withdrawn", finn: "queued" }, []])
    await finn.read()
    expect(await human.call("overrideRoute", { id, to: "tess,dana" })).toMatchObject({ mode: "parallel" })
    expect(texts(await finn.read())).toEqual([`human has given ${id} to tess and dana, so you needn't answer it.`])
    expect(await agentsWithMail()).toEqual(["dana", "tess"])

    await human.call("overrideRoute", { id: (await post("Who renews the zebra certificate?")).id, to: "sam" })
    await post("@finn hello")
    const before = await human.call("digest", {})
    await team.restart()
    expect(await human.call("digest", {})).toEqual(before)
    expect((await post("The zebra certificate has expired")).routing.responders).toEqual(["sam"])
    expect((await human.call("verify", {})).ok).toBe(true)
  })
})

test("the audit notices when a recipient that was added later is taken out again", async () => {
  const { post, human, sql } = await startRoom("sqlite")
  await human.call("overrideRoute", { id: (await post(QUESTION)).id, to: "finn" })
  await sql("delete from deliveries where outcome is null")
  expect((await human.call("verify", {})).problem).toContain("was edited")
})

test("a question waits for an offline responder for half its time, then also goes to one that is online", async () => {
  const { post, human, clock, explain, markOnline } = await startRoom("sqlite")
  const { id } = await post(QUESTION)
  await clock.advance("14m")
  await markOnline(["tess"])
  expect((await explain(id)).responders).toEqual(["dana"])
  await clock.advance("1m")
  expect(await human.states(id)).toEqual({ dana: "queued", tess: "queued" })
})

test.for([
  ["has claimed it", ({ dana }, id) => dana.call("claimRoute", { id })],
  ["has said that it is on it", ({ dana }, id) => dana.reply(id, "Looking into it")],
  ["is paused", ({ human }) => human.call("pause", { name: "dana" })],
  [
    "is in the middle of its turn",
    (team) => openWindow(team, { name: "dana" }).then((window) => window.hook("prompt")),
  ],
])("a responder that %s is not passed over", async ([, sign]) => {
  const team = await startRoom("sqlite", "timing: { offline: 1d }")
  const { id } = await team.post(QUESTION)
  await team.dana.read()
  await sign(team, id)
  await team.clock.advance("29m")
  expect(await team.agentsWithMail()).toEqual([])
})

test("a deferral goes to the named colleague or the next best, and when all have deferred the human is told", async () => {
  const team = await startRoom("sqlite")
  const { post, dana, tess, human, pending } = team
  const { id } = await post(QUESTION)
  expect(await dana.call("deferRoute", { id, to: "tess" })).toMatchObject({
    responders: ["tess"],
    reason: "dana deferred to tess",
  })
  expect((await refusal(tess.call("deferRoute", { id, to: "dana" }))).message).toContain("has deferred it")
  const [last] = (await tess.call("deferRoute", { id })).responders
  expect(await team[last].call("deferRoute", { id })).toMatchObject({
    responders: [],
    claims: [{ from: "dana", to: "tess" }, { from: "tess" }, { from: last }],
  })
  expect(await pending()).toMatchObject([
    { summary: expect.stringMatching(/deferred, and nobody else could be asked; earshot route override/) },
  ])

  await human.call("overrideRoute", { id, to: "dana" })
  expect([await pending(), await human.requestState(id), await team.agentsWithMail()]).toEqual([[], "open", ["dana"]])
})

test("the human is also told when everyone defers a post that is not a question", async () => {
  const { post, dana, pending } = await startRoom("sqlite", "router: { tries: 1 }")
  await dana.call("deferRoute", { id: (await post("Tune the postgres indexes")).id })
  expect(await pending()).toMatchObject([{ summary: expect.stringContaining("Nobody has taken human's post") }])
})

test("an agent passes work only to those that its profile names", async () => {
  const { post, dana } = await startRoom("sqlite")
  await dana.call("join", { name: "dana", passesTo: "sam" })
  const { id } = await post(QUESTION)
  expect((await refusal(dana.call("deferRoute", { id, to: "finn" }))).message).toBe("dana passes work only to sam.")
  expect((await dana.call("deferRoute", { id })).responders).toEqual(["sam"])
})

test("a responder that retires is replaced", async () => {
  const { post, human, explain, pending } = await startRoom("sqlite")
  const { id } = await post(QUESTION)
  await human.call("retire", { name: "dana" })
  expect([(await explain(id)).reason, await pending()]).toEqual([expect.stringContaining("dana has retired"), []])
})

test("another agent may claim a post until its responder has seen it, and may always answer it", async () => {
  const { post, finn, tess, human, agentsWithMail } = await startRoom("sqlite")
  const { id } = await post(QUESTION)
  await finn.call("claimRoute", { id })
  expect(await agentsWithMail()).toEqual(["finn"])
  await finn.read()
  expect((await refusal(tess.call("claimRoute", { id }))).message).toBe(`${id} is with finn.`)
  await tess.reply(id, "It is the fixtures")
  expect(await human.requestState(id)).toBe("answered")
})

describe("a synthesis", () => {
  async function startSynthesis() {
    const team = await startRoom("sqlite")
    const { id } = await team.post(QUESTION)
    await team.dana.read()
    expect(await team.dana.call("synthesizeRoute", { id, to: "finn" })).toMatchObject({
      mode: "synthesis",
      responders: ["dana", "finn"],
    })
    expect(await team.agentsWithMail()).toEqual([])
    return { ...team, id }
  }

  test("tells the builder to answer alone if the drafter rejects the post", async () => {
    const { id, dana, finn } = await startSynthesis()
    await dana.reply(id, "The page is not mine", { kind: "rejection" })
    expect((await finn.read())[0]).toMatchObject({ id, note: "You answer this alone: dana declined." })
  })

  test("gives the builder the question and the draft, in one wake", async () => {
    const { id, dana, finn, human, clock, agentsWithMail } = await startSynthesis()
    const draft = await dana.reply(id, "A missing index")
    expect(await finn.read({ wait: "1s" })).toMatchObject([
      { id, note: expect.stringContaining(`build on dana's draft ${draft.id}`) },
      { id: draft.id },
    ])
    await finn.reply(id, "And the page asks twice")
    await clock.advance("1h")
    expect([texts(await human.read()), await agentsWithMail()]).toEqual([
      ["A missing index", "And the page asks twice"],
      [],
    ])
    expect((await human.call("digest", {})).complements).toMatchObject([{ members: ["dana", "finn"] }])
    expect((await human.call("verify", {})).ok).toBe(true)
  })

  test("has the builder answer alone after two minutes with no draft", async () => {
    const { finn, clock } = await startSynthesis()
    await clock.advance("119s")
    expect(await finn.inbox()).toEqual([])
    await clock.advance("1s")
    expect(await finn.inbox()).toMatchObject([{ note: expect.stringContaining("You answer this alone") }])
  })
})

test("in parallel, the first answer doesn't make the other responder's delivery quiet", async () => {
  const { post, dana, human } = await startRoom("sqlite")
  const { id, routing } = await post(
    "Why are the postgres queries slow, and why is the CSS layout broken in the browser?",
  )
  expect([routing.mode, routing.responders.toSorted()]).toEqual(["parallel", ["dana", "finn"]])
  await dana.reply(id, "A missing index")
  expect(modes(await human.show(id)).finn).toBe("wake")
})

test("the digest is the same after many lessons with or without a restart, and its suggestions can be accepted", async () => {
  const team = await startRoom("sqlite")
  const { post, human, sam, sql, member } = team
  for (let number = 0; number < 60; number++)
    await sam.reply((await post(`@sam where is invoice ${number} for billing?`)).id, "In the folder")
  const digest = await human.call("digest", {})
  expect([digest.lessons, (await sql("select * from lessons")).length]).toEqual([60, 9])
  await team.restart()
  expect(await human.call("digest", {})).toEqual(digest)
  expect(digest.suggestions).toEqual([{ name: "sam", subjects: expect.arrayContaining(["invoice", "billing"]) }])
  await human.call("acceptSuggestion", { name: "sam", subjects: "Billing" })
  expect((await member("sam")).subjects).toEqual(["billing"])
  expect((await refusal(human.call("acceptSuggestion", { name: "finn" }))).message).toBe(
    "the digest suggests nothing for finn.",
  )
})

test("only a human overrides, only to an agent in the room, and only what was routed", async () => {
  const { post, human, dana } = await startRoom("sqlite")
  const { id } = await post(QUESTION)
  expect((await refusal(dana.call("overrideRoute", { id, to: "finn" }))).code).toBe("forbidden")
  expect((await refusal(human.call("overrideRoute", { id, to: "fin" }))).message).toContain("Did you mean finn?")
  expect((await refusal(human.call("explainRoute", { id: (await human.send("dana", "Hi")).id }))).message).toContain(
    "was not routed",
  )
  await human.withdraw(id)
  expect((await refusal(human.call("overrideRoute", { id, to: "finn" }))).code).toBe("withdrawn")
})

test.for([
  ["the drafter defers", ({ dana }, id) => dana.call("deferRoute", { id })],
  ["the drafter retires", ({ human }) => human.call("retire", { name: "dana" })],
  ["a human chooses it", ({ human }, id) => human.call("overrideRoute", { id, to: "finn" })],
])("a responder whose copy was withdrawn for a synthesis gets the post again when %s", async ([, act]) => {
  const team = await startRoom("sqlite")
  const { id } = await team.post("@dana @finn why is the page slow?")
  await team.dana.call("synthesizeRoute", { id })
  expect(await team.finn.inbox()).toEqual([])
  await act(team, id)
  expect(await team.finn.inbox()).toMatchObject([{ id }])
})

onEachDatabase((dialect) => {
  test.for([
    ["took it", ({ dana }) => dana.read()],
    ["confirmed it without taking it", ({ dana }, id) => dana.call("ack", { ids: [id] })],
  ])("a responder that %s still counts as a reader when a post is queued for it again", async ([, read]) => {
    const team = await startRoom(dialect)
    const { post, human, dana } = team
    const { id } = await post(QUESTION)
    await read(team, id)
    for (const to of ["finn", "dana"]) await human.call("overrideRoute", { id, to })
    await human.withdraw(id)
    expect((await human.show(id)).deliveries).toMatchObject([
      { to: "dana", attempts: 1 },
      { to: "finn", attempts: 0 },
    ])
    expect(texts(await dana.read())).toContain(`human withdrew ${id}, which you were given earlier.`)
  })
})

test("a post can't be claimed from a responder that read it earlier and has it queued again", async () => {
  const { post, dana, finn, tess } = await startRoom("sqlite")
  const { id } = await post(QUESTION)
  await dana.read()
  await dana.call("deferRoute", { id, to: "finn" })
  await dana.call("claimRoute", { id })
  expect([await finn.inbox(), (await refusal(tess.call("claimRoute", { id }))).message]).toEqual([
    [],
    `${id} is with dana.`,
  ])
})
