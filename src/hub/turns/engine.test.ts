import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, texts } from "../../../test/support/team.js"
import { uniqueKey } from "../../core/ids.js"

// The test plays a gateway that holds a guest's token. The hosted drivers' tests cover the engine from inside the hub.

async function withGateway({ dialect = "sqlite", limits = {} } = {}) {
  const team = await startTeam(dialect, "members: { claw: {}, tess: {}, ira: {} }")
  const claw = team.withToken((await team.human.call("createToken", { name: "claw", ...limits })).token)
  const begin = async ({ id = uniqueKey(), ...input } = {}) => {
    const { turn } = await claw.call("beginTurn", { id, ...input })
    return (
      turn && {
        ...turn,
        id,
        renew: () => claw.call("renewTurn", { id }),
        finish: (text) => claw.call("finishTurn", { id, text }),
        fail: (more = {}) => claw.call("failTurn", { id, ...more }),
      }
    )
  }
  /** Runs up to `count` turns, each after its back-off, and returns the texts of those that succeeded. */
  const runTurns = async (count, fails = (text) => text.includes("Poison")) => {
    const done = []
    for (let n = 0; n < count; n++) {
      const turn = await begin()
      if (!turn) break
      if (texts(turn.mail).some(fails)) {
        await turn.fail({ detail: "Context overflow" })
        await team.clock.advance("15m")
      } else {
        await turn.finish("")
        done.push(texts(turn.mail))
      }
    }
    return done
  }
  return Object.assign(team, { claw, beginTurn: begin, runTurns })
}

onEachDatabase((dialect) => {
  test("wake mail begins a turn with the quiet mail before it, and finishing answers and confirms", async () => {
    const team = await withGateway({ dialect })
    const waiting = await team.begin(team.beginTurn({ wait: true }))
    const quiet = await team.ira.send("claw", "The roof is open.", { kind: "heads_up" })
    expect(await waiting.isBlocked()).toBe(true)
    expect(await team.member("claw")).toMatchObject({ state: "idle" })

    const { id } = await team.tess.request("claw", "Will it rain?")
    const turn = await waiting.result
    expect(turn).toMatchObject({ mail: [{ id: quiet.id }, { id }], mainId: id, replyTo: { id } })
    expect(await team.member("claw")).toMatchObject({ state: "working", wakes: 1 })

    expect(await turn.finish("From noon on.")).toEqual({ state: "finished", cause: null })
    expect(await team.tess.read()).toMatchObject([{ from: "claw", kind: "response", replyTo: id }])
    expect([await team.ira.states(quiet.id), await team.tess.states(id)]).toEqual([
      { claw: "read" },
      { claw: "answered" },
    ])
    expect(await team.beginTurn()).toBeNull()
  })

  test("every call can be repeated, also across a restart of the hub", async () => {
    const team = await withGateway({ dialect })
    await team.tess.request("claw", "First?")
    const second = await team.tess.request("claw", "Second?")
    const turn = await team.beginTurn()
    await team.restart()
    expect((await team.beginTurn({ id: turn.id })).mail).toEqual(turn.mail)
    for (const text of ["One.", "One, in other words."]) expect((await turn.finish(text)).state).toBe("finished")
    for (const late of [turn.renew, turn.fail]) expect((await late()).state).toBe("finished")
    expect(await team.beginTurn({ id: turn.id, wait: true })).toBeNull()
    expect(texts(await team.tess.read())).toEqual(["One."])
    expect(await team.tess.states(second.id)).toEqual({ claw: "queued" })
    expect((await team.member("claw")).wakes).toBe(1)
  })

  test("when a gateway dies, a second one gets the mail after the lease, and the late answer is dropped", async () => {
    const team = await withGateway({ dialect })
    const { id } = await team.tess.request("claw", "Is there frost?")
    const first = await team.beginTurn()
    await team.ira.request("claw", "And hail?")
    const second = await team.begin(team.beginTurn({ wait: true }))
    await team.clock.advance("50s")
    expect((await first.renew()).state).toBe("open")
    await team.clock.advance("59s")
    expect([await second.isBlocked(), (await team.member("claw")).state]).toEqual([true, "working"])

    await team.clock.advance("1s")
    expect(await first.renew()).toEqual({ state: "gone", cause: "the gateway that ran it ended or stood still" })
    await team.clock.advance("2s")
    const retry = await second.result
    expect(retry.mail).toMatchObject([{ id, attempt: 2 }])
    expect((await first.finish("Too late.")).state).toBe("unknown")
    await retry.finish("None tonight.")
    expect(texts(await team.tess.read())).toEqual(["None tonight."])
  })

  test("the time in which the hub is down doesn't count against a turn's lease", async () => {
    const team = await withGateway({ dialect })
    const { id } = await team.tess.request("claw", "Is it foggy?")
    const turn = await team.beginTurn()
    await team.restart({ downFor: "5m" })
    await team.clock.advance("30s")
    expect(await team.tess.states(id)).toEqual({ claw: "delivered" })
    expect((await turn.finish("Until ten.")).state).toBe("finished")
    expect(texts(await team.tess.read())).toEqual(["Until ten."])
  })

  test("a message that fails while another sender's succeeds is set aside, and its sender's next goes on", async () => {
    const team = await withGateway({ dialect })
    const { id } = await team.tess.send("claw", "Poison")
    await team.ira.send("claw", "From ira")
    await team.tess.send("claw", "From tess")
    expect(await team.runTurns(4)).toEqual([])
    expect((await team.human.show((await team.pending())[0].id)).text).toContain(`It failed on tess's message ${id}`)

    expect(await team.runTurns(20)).toEqual([["From ira"], ["From tess"]])
    expect(await team.tess.states(id)).toEqual({ claw: "set_aside" })
    expect(await team.pending()).toMatchObject([{ summary: expect.stringContaining(`${id} was set aside`) }])
  })

  test("a bare acknowledgement or no answer is not sent, and is retried until the mail is set aside", async () => {
    const team = await withGateway({ dialect })
    const { id } = await team.tess.request("claw", "Will it thunder?")
    const causes = []
    for (const text of ["On it.", "", "Will do.", ""]) {
      causes.push((await (await team.beginTurn()).finish(text)).cause)
      expect(await team.beginTurn()).toBeNull()
      await team.clock.advance("1m")
    }
    expect(new Set(causes)).toEqual(new Set(["it only acknowledged the request", "it gave no answer"]))
    expect(await team.tess.states(id)).toEqual({ claw: "set_aside" })
    expect(texts(await team.tess.read())).toEqual([expect.stringContaining("claw failed on it 4 times")])
  })
})

test("an agent's errors keep the mail, and only the humans are shown their words", async () => {
  const team = await withGateway()
  const { id } = await team.tess.request("claw", "Will it snow?")
  for (const delay of ["2s", "10s", "1m"]) {
    await (await team.beginTurn()).fail({ detail: "No credit left" })
    await team.clock.advance(delay)
  }
  expect(await team.pending()).toEqual([])
  await (await team.beginTurn()).fail({ detail: "No credit left" })
  const [escalation] = await team.pending()
  expect((await team.human.show(escalation.id)).text).toMatch(/^claw can't work.*\n\| No credit left$/)
  expect((await team.ira.send("claw", "Hello", { kind: "heads_up" })).notes).toEqual([
    "claw is to be tried again in 5 min, since its agent ended with an error; try earshot resume claw.",
  ])

  const waiting = await team.begin(team.beginTurn({ wait: true }))
  await team.human.call("resume", { name: "claw" })
  await (await waiting.result).finish("Not this week.")
  expect([await team.tess.requestState(id), await team.pending()]).toEqual(["answered", []])
})

test("a long outage sets nothing aside, and then healthy mail gets past a message that always fails", async () => {
  const team = await withGateway()
  const { id } = await team.tess.send("claw", "Poison")
  await team.ira.send("claw", "From ira")
  await team.human.send("claw", "From the human")
  await team.runTurns(30, () => true)
  expect(await team.claw.inbox()).toHaveLength(3)
  expect((await team.runTurns(20)).flat().sort()).toEqual(["From ira", "From the human"])
  expect(await team.tess.states(id)).toEqual({ claw: "set_aside" })
})

test("quiet mail that always fails is set aside, and not the wake message that it rode with", async () => {
  const team = await withGateway()
  const { id } = await team.tess.send("claw", "Poison", { kind: "heads_up" })
  await team.tess.send("claw", "From tess")
  await team.ira.send("claw", "From ira")
  expect((await team.runTurns(20)).flat()).toEqual(["From ira", "From tess"])
  expect(await team.tess.states(id)).toEqual({ claw: "set_aside" })
})

test("a gateway in back-off is offline, though it waits for a turn", async () => {
  const team = await withGateway()
  await team.tess.send("claw", "Hello")
  await (await team.beginTurn()).fail()
  const waiting = await team.begin(team.beginTurn({ wait: true }))
  expect((await team.member("claw")).state).toBe("offline")
  await team.clock.advance("2s")
  await waiting.result
  expect((await team.member("claw")).state).toBe("working")
})

test.for([
  ["fail", { detail: "Will do." }],
  ["finish", "Will do."],
])("%s shows the humans no words of a token that may not write to them", async ([step, input]) => {
  const team = await withGateway({ limits: { to: ["tess"] } })
  await team.tess.request("claw", "Hello?")
  for (const delay of ["2s", "10s", "1m", "1s"]) {
    await (await team.beginTurn())[step](input)
    await team.clock.advance(delay)
  }
  expect(texts(await team.human.inbox())).toEqual([expect.not.stringContaining("Will do.")])
})

test.for([
  ["long", 12, "word ".repeat(900)],
  ["many", 210, ""],
])("%s quiet messages get an earlier turn only if their sender's wake message follows", async ([, count, padding]) => {
  const team = await withGateway()
  const sent = Array.from({ length: count }, (_, n) => `Log ${n} ${padding}end`)
  for (const text of sent) await team.tess.send("claw", text, { kind: "heads_up" })
  await team.ira.send("claw", "From ira")
  const [first, ...more] = await team.runTurns(9)
  expect([first.at(-1), more]).toEqual(["From ira", []])

  sent.push(...sent.map((text) => `Second ${text}`))
  for (const text of sent.slice(count)) await team.tess.send("claw", text, { kind: "heads_up" })
  await team.tess.send("claw", "From tess")
  expect([...first.slice(0, -1), ...(await team.runTurns(9)).flat()]).toEqual([...sent, "From tess"])
  expect(await team.tess.inbox()).toEqual([])
})

test("a turn leaves an answer to the ask that waits for it", async () => {
  const team = await withGateway()
  const waiting = await team.begin(team.beginTurn({ wait: true }))
  const { id } = await team.claw.request("tess", "Which port?")
  const ask = await team.begin(team.claw.call("answer", { id, wait: true, reader: "ask" }))
  await team.tess.reply(id, "8080")
  await ask.result
  expect(await waiting.isBlocked()).toBe(true)
  await team.ira.send("claw", "Hello")
  expect(texts((await waiting.result).mail)).toEqual(["Hello"])
})

test("retiring a member takes its failures off the humans' list", async () => {
  const team = await withGateway()
  await team.tess.send("claw", "Hello")
  for (const delay of ["2s", "10s", "1m", "1s"]) {
    await (await team.beginTurn()).fail()
    await team.clock.advance(delay)
  }
  expect(await team.pending()).toHaveLength(1)
  await team.human.call("retire", { name: "claw" })
  expect(await team.pending()).toEqual([])
})

test("mail that kills the gateway every time is set aside", async () => {
  const team = await withGateway()
  const { id } = await team.tess.send("claw", "Poison")
  for (let crash = 0; crash < 5; crash++) {
    expect((await team.beginTurn()).mainId).toBe(id)
    await team.clock.advance("1m")
    expect((await team.member("claw")).state).toBe("offline")
    await team.clock.advance("15m")
  }
  expect(await team.tess.states(id)).toEqual({ claw: "set_aside" })
  expect(await team.pending()).toContainEqual(
    expect.objectContaining({ summary: expect.stringContaining("set aside") }),
  )
})

test("stopping ends a waiting call, or gives a turn's mail back with no back-off", async () => {
  const team = await withGateway()
  const waiting = await team.begin(team.beginTurn({ id: "idle", wait: true }))
  await team.claw.call("failTurn", { id: "idle", reason: "stopping" })
  expect(await waiting.result).toBeNull()

  const { id } = await team.tess.request("claw", "Is it windy?")
  expect((await (await team.beginTurn()).fail({ reason: "stopping" })).state).toBe("interrupted")
  expect([await team.tess.states(id), (await team.member("claw")).state]).toEqual([{ claw: "queued" }, "offline"])
  expect((await team.beginTurn()).mainId).toBe(id)
})

test.for(["renew", "finish"])("%s interrupts a turn whose mail was withdrawn", async (step) => {
  const team = await withGateway()
  const { id } = await team.tess.request("claw", "Never mind")
  const turn = await team.beginTurn()
  await team.tess.withdraw(id)
  expect(await turn[step]("Here.")).toEqual({ state: "interrupted", cause: "its mail was withdrawn" })
  expect(await team.tess.inbox()).toEqual([])
})

test("the answer to a sub-request leads back to the first asker", async () => {
  const team = await withGateway()
  const asked = await team.tess.request("claw", "Can we deploy?")
  const first = await team.beginTurn()
  const help = await team.claw.request("ira", "Are the servers up?")
  await first.finish("I have asked ira.")
  await team.ira.reply(help.id, "All of them.")
  const second = await team.beginTurn()
  expect(second).toMatchObject({ mail: [{ text: "All of them." }], replyTo: { id: asked.id } })
  await second.finish("Yes.")
  expect((await team.tess.read()).map(({ kind }) => kind)).toEqual(["status_update", "response"])
})

test("allowFrom rejects other members' requests and drops their mail, with no turn", async () => {
  const team = await withGateway({ limits: { to: ["tess", "ira"] } })
  const quiet = await team.ira.send("claw", "Let me in.", { kind: "heads_up" })
  const request = await team.ira.request("claw", "Hello?")
  const { id } = await team.tess.request("claw", "Hello?")
  // The token may not write to the human, so that rejection is refused.
  const unanswerable = await team.human.request("claw", "Hello?")
  const input = { id: "one", allowFrom: ["@Tess"] }
  expect(await team.claw.call("beginTurn", input)).toEqual({
    turn: null,
    turnedAway: [quiet, request].map(({ id }) => ({ id, from: "ira" })),
  })
  expect(await team.ira.read()).toMatchObject([{ kind: "rejection", replyTo: request.id }])
  const turn = await team.beginTurn(input)
  expect(turn.mail).toMatchObject([{ id }])
  await turn.finish("Hello, tess.")

  expect(await team.beginTurn({ ...input, id: "two" })).toBeNull()
  expect(await team.human.states(unanswerable.id)).toEqual({ claw: "read" })
  expect((await team.member("claw")).wakes).toBe(1)
})

test("an answer is held to the token's limits", async () => {
  const team = await withGateway({ limits: { to: ["ira"] } })
  const { id } = await team.tess.request("claw", "Tell me a secret.")
  const turn = await team.beginTurn()
  expect(await turn.finish("A secret.")).toEqual({ state: "failed", cause: "its answer was refused (forbidden)" })
  expect(await team.tess.states(id)).toEqual({ claw: "set_aside" })
  expect(texts(await team.tess.read()).join()).not.toContain("A secret.")
})

test("a turn's id gives another member no hold on it", async () => {
  const team = await withGateway()
  await team.tess.request("claw", "Yours")
  const { id, renew } = await team.beginTurn()
  for (const name of ["renewTurn", "finishTurn", "failTurn"])
    expect((await team.ira.call(name, { id })).state).toBe("unknown")
  expect((await team.ira.call("beginTurn", { id })).turn).toBeNull()
  expect((await renew()).state).toBe("open")
})

test("a pause holds the next turn, and a human or a hosted member is refused one", async () => {
  const team = await withGateway()
  await team.human.call("pause", {})
  await team.tess.request("claw", "Later")
  expect(await team.beginTurn()).toBeNull()
  expect((await refusal(team.human.call("beginTurn", { id: "one" }))).code).toBe("forbidden")
  team.editSettings("members: { claw: { run: { command: cat } } }")
  expect((await refusal(team.beginTurn())).message).toBe("the hub runs claw itself.")
})
