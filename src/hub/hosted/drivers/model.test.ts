import { describe, expect, test } from "vitest"
import { hostedTeam, KEY, NEVER, scriptedModel } from "../../../../test/support/hosted.js"
import { texts } from "../../../../test/support/team.js"
import { DEFAULT_MODEL } from "../../../contract/default-model.js"

const send = (args) => ({ tool: "msg_send", args })
const newestId = ({ text }) => [...text.slice(text.indexOf("New:")).matchAll(/^\[(\w+)\]/gm)].at(-1)[1]

async function withRalph(api, steps, more = {}) {
  const model = await scriptedModel(api, ...steps)
  const ralph = { role: "planner", profile: "Plans the work.", voice: "ralph", run: { ...model.run, ...more } }
  return Object.assign(await hostedTeam("sqlite", { members: { ralph, tess: {} } }), { model })
}

describe.for(["anthropic", "openai-responses", "openai"])("over the %s API", (api) => {
  test("a model that is gone is reported with the setting, is not tried in vain, and loses no mail", async () => {
    const team = await withRalph(api, ["Here."], { model: "claude-sonnet-4-5" })
    const { id } = await team.human.request("ralph", "Hello?", { deadline: "2d" })
    await team.turnsEnded(1)
    expect((await team.human.inbox())[0].text).toMatch(
      /"claude-sonnet-4-5" is retired.*members\.ralph\.run\.model in earshot\.yaml.*Its mail is kept/,
    )
    await team.tess.request("ralph", "And now?", { deadline: "2d" })
    await team.clock.advance("23h")
    await team.quiet()
    expect(await team.events("turn.began")).toHaveLength(1)
    team.editSettings(JSON.stringify({ members: { ralph: { run: team.model.run }, tess: {} } }))
    await team.human.call("trust", {})
    expect((await team.answerTo(id)).text).toBe("Here.")
  })

  test("a wrong address is not taken for a model that is gone", async () => {
    const { run } = await scriptedModel(api)
    const team = await withRalph(api, [], { url: `${run.url}/v1` })
    await team.human.request("ralph", "Hello?")
    await team.turnsEnded(1)
    expect((await team.member("ralph")).hosted.hindrance.why).toContain("in 2 s, since its address answered")
  })

  test.for([
    [{ refuse: "Not that." }, /its model refused to answer\.\n\| Not that\./],
    [{ say: "Too late.", thinks: 200_000 }, /its model reached its limit of tokens before it had answered/],
  ])("%j is not taken for silence, and not paid for twice", async ([reply, why]) => {
    const team = await withRalph(api, [reply])
    const { id } = await team.human.send("ralph", "Look at this")
    expect(await team.turnsEnded(1)).toEqual(["failed"])
    expect(await team.human.states(id)).toEqual({ ralph: "set_aside" })
    expect((await team.human.inbox())[0].text).toMatch(why)
    expect((await team.member("ralph")).hosted.tokens.total).toBe(100)
  })

  test("a refusal sets aside the message that caused it, and not the request that it rode along with", async () => {
    const model = ({ latest }) => (latest.includes("poison") ? { refuse: "Not that." } : "Fine.")
    const team = await withRalph(api, Array(5).fill(model))
    const quiet = await team.human.send("ralph", "Mind the poison.", { kind: "status_update" })
    const { id } = await team.human.request("ralph", "How are you?")
    expect((await team.answerTo(id)).text).toBe("Fine.")
    await expect.poll(() => team.human.states(quiet.id)).toEqual({ ralph: "set_aside" })
  })

  test("a model has room to think, and its thoughts go back to it after a bad call and after silence", async () => {
    const team = await withRalph(api, [{ tool: "nope", args: {} }, "", { say: "Done.", thinks: 12_000 }])
    expect((await team.answerTo((await team.human.request("ralph", "Go")).id)).text).toBe("Done.")
  })

  test("a model is given its role, profile, voice, the thread and the tools, and its text is the answer", async () => {
    const team = await withRalph(api, ["On Friday.", { tool: "team", args: {} }, "Tess is."])
    const first = await team.answerTo((await team.human.request("ralph", "When do we ship?")).id)
    expect(first).toMatchObject({ from: "ralph", kind: "response", text: "On Friday." })
    expect((await team.answerTo((await team.human.request("ralph", "And who is testing?")).id)).text).toBe("Tess is.")

    const [one, two, three] = team.model.requests
    expect(one.text).toMatch(/You are ralph \(planner\).*Plans the work\..*Your voice:.*\| When do we ship\?/s)
    expect(one.body.tools.map((tool) => tool.name ?? tool.function.name)).toEqual(
      "msg_send msg_inbox msg_read msg_pull msg_history task route team say".split(" "),
    )
    expect(one.headers["x-api-key"] ?? one.headers.authorization).toContain(KEY)
    expect(two.text).toMatch(/Earlier:.*When do we ship\?.*On Friday\..*New:.*And who is testing\?/s)
    expect(three.latest).toMatch(/^tess: offline/m)
    expect((await team.member("ralph")).hosted.tokens).toEqual({ today: 300, total: 300, budget: 1_000_000 })
  })

  test("two hosted agents hold a five-message exchange in coordination", async () => {
    const ask = (text) => (request) => send({ replyTo: newestId(request), kind: "request", text })
    const ira = await scriptedModel(
      api,
      send({ to: "coordination", kind: "request", text: "Do the regression tests pass?" }),
      "Asking.",
      ask("Which one fails?"),
      "",
      send({ to: "coordination", kind: "heads_up", text: "The release waits for the login fix." }),
      "Not yet: login fails.",
    )
    const tess = await scriptedModel(api, "All but one.", "The login test.")
    const team = await hostedTeam("sqlite", {
      members: {
        ira: { profile: "Deploys releases.", run: ira.run },
        tess: { profile: "Runs the regression tests.", run: tess.run },
        dana: { profile: "Tunes the database." },
      },
    })
    const { id } = await team.human.request("ira", "Can we release?")
    expect((await team.answerTo(id)).text).toBe("Not yet: login fails.")
    expect(await team.turnsEnded(5)).toEqual(Array(5).fill("done"))
    const { messages } = await team.human.call("history", { member: "coordination" })
    expect(messages.reverse().map(({ from, text }) => `${from}: ${text}`)).toEqual([
      "ira: Do the regression tests pass?",
      "tess: All but one.",
      "ira: Which one fails?",
      "tess: The login test.",
      "ira: The release waits for the login fix.",
    ])
    expect(tess.requests[1].text).toMatch(/Earlier:.*All but one\..*New:.*Which one fails\?/s)
    expect((await team.all()).filter(({ replyTo }) => replyTo === id)).toMatchObject([
      { kind: "status_update", text: "Asking." },
      { kind: "response" },
    ])
  })

  test("Retry-After is honoured, also by resume and a restart, and takes its energy meanwhile", async () => {
    const team = await withRalph(api, [{ status: 429, headers: { "retry-after": "90" } }, "Here."])
    const { id } = await team.human.request("ralph", "Are you there?")
    await team.turnsEnded(1)
    expect(await team.member("ralph")).toMatchObject({
      headroom: 0,
      needs: { energy: 0 },
      hosted: { hindrance: { code: "rate_limit" } },
    })
    await team.human.call("resume", {})
    await team.restart()
    await team.clock.advance("89s")
    await team.quiet()
    expect(team.model.requests).toHaveLength(1)
    await team.clock.advance("1s")
    expect((await team.answerTo(id)).text).toBe("Here.")
    expect((await team.member("ralph")).needs.energy).toBe(1)
  })

  test("a key that is refused is reported at once, and without the server's words about it", async () => {
    const team = await withRalph(api, [
      { status: 401, error: `Bad key ${KEY.slice(0, 12)}…` },
      { status: 400, error: `No ${KEY}` },
      "Back.",
    ])
    const { id } = await team.human.request("ralph", "Hello?")
    await team.turnsEnded(1)
    expect(await team.pending()).toMatchObject([{ summary: expect.stringContaining("refused its key") }])
    await team.clock.advance("2s")
    await team.turnsEnded(2)
    expect(
      JSON.stringify([
        await team.all(),
        await team.sql("select * from members"),
        await team.sql("select * from events"),
      ]),
    ).not.toContain(KEY.slice(0, 12))
    await team.clock.advance("10s")
    expect((await team.answerTo(id)).text).toBe("Back.")
    expect(await team.pending()).toEqual([])
  })
})

test("OpenAI is told to keep nothing, and to leave a tool's optional fields optional", async () => {
  const team = await withRalph("openai-responses", ["Yes."])
  await team.answerTo((await team.human.request("ralph", "Ready?")).id)
  const [{ body }] = team.model.requests
  expect([body.store, ...new Set(body.tools.map(({ strict }) => strict))]).toEqual([false, false])
})

test.for([
  ["anthropic", "claude-haiku-4-5"],
  ["openai-responses", "gpt-4.1"],
  ["openai", "gemini-3-pro"],
])("over the %s API, %s can use a tool too", async ([api, model]) => {
  const team = await withRalph(api, [{ tool: "team", args: {} }, "Tess is."], { model })
  await team.human.request("ralph", "Who is here?")
  expect(await team.turnsEnded(1)).toEqual(["done"])
})

test("the default model is one that Anthropic has", async () => {
  const team = await withRalph("anthropic", ["Yes."], { model: DEFAULT_MODEL })
  await team.human.request("ralph", "Ready?")
  expect(await team.turnsEnded(1)).toEqual(["done"])
})

test.for([
  [
    "anthropic",
    {
      "anthropic-ratelimit-tokens-limit": "1000",
      "anthropic-ratelimit-tokens-remaining": "400",
      "anthropic-ratelimit-tokens-reset": "2030-01-07T09:06:00Z",
    },
  ],
  [
    "openai",
    {
      "x-ratelimit-limit-requests": "10",
      "x-ratelimit-remaining-requests": "9",
      "x-ratelimit-limit-tokens": "1000",
      "x-ratelimit-remaining-tokens": "400",
      "x-ratelimit-reset-tokens": "6m0s",
    },
  ],
])("%s's rate-limit headers cap its energy until they reset", async ([api, headers]) => {
  const team = await withRalph(api, [{ say: "Yes.", headers }])
  await team.answerTo((await team.human.request("ralph", "Ready?")).id)
  await team.clock.advance("5m")
  expect(await team.member("ralph")).toMatchObject({ headroom: 0.4, needs: { energy: 0.4 } })
  await team.clock.advance("1m")
  expect((await team.member("ralph")).headroom).toBeNull()
})

test("a turn that is tried again sends nothing twice, in the same words or in others", async () => {
  const note = (text) => send({ to: "tess", text })
  const answer = (text) => (request) => send({ replyTo: /New:\n\[(\w+)\]/.exec(request.text)[1], text })
  const task = { tool: "task", args: { action: "add", title: "Fix it" } }
  const team = await withRalph("openai", [
    ...[note("Please rerun."), task, answer("It is fixed."), { status: 500 }],
    ...[note("Please rerun."), task, answer("I fixed it."), note("And the docs too."), "Fixed, as I said."],
  ])
  await team.human.request("ralph", "Fix it")
  await team.turnsEnded(1)
  await team.restart()
  expect(await team.turnsEnded(2)).toEqual(["failed", "done"])
  expect(texts(await team.all())).toEqual(["Fix it", "Please rerun.", "It is fixed.", "And the docs too."])
  expect((await team.human.call("tasks", {})).tasks).toHaveLength(1)
  expect(team.model.requests[4].text).toMatch(/An earlier try.*2 messages.*Please rerun\..*It is fixed\./s)
  expect(team.model.requests[7].latest).toContain("an earlier try of this turn did it already")
})

test("mail that a model fetches is confirmed only with the turn, and a request among it gets a turn of its own", async () => {
  const read = { tool: "msg_read", args: { wait: "50s" } }
  const sendMailThenRead = async () => {
    await team.tess.request("ralph", "And mine?")
    await team.tess.send("ralph", "FYI", { kind: "heads_up" })
    return read
  }
  const team = await withRalph("openai", [sendMailThenRead, { status: 500 }, read, "Yours.", "Hers."])
  await team.human.request("ralph", "Mine?")
  await team.turnsEnded(1)
  expect((await team.member("ralph")).unread).toBe(3)
  await team.clock.advance("2s")
  expect(await team.turnsEnded(3)).toEqual(["failed", "done", "done"])
  expect([texts(await team.human.read()), texts(await team.tess.read())]).toEqual([["Yours."], ["Hers."]])
  expect((await team.member("ralph")).unread).toBe(0)
})

test.for([500, 400])("a message that gets status %i while another sender's succeeds is set aside", async (status) => {
  const team = await withRalph("openai", [{ status }, "Hers.", { status }], { tries: 1 })
  const { id } = await team.human.request("ralph", "Poison?")
  await team.turnsEnded(1)
  await team.tess.request("ralph", "Mine?")
  await team.clock.advance("2s")
  expect(await team.turnsEnded(3)).toEqual(["failed", "done", "failed"])
  expect([texts(await team.tess.read()), await team.human.states(id)]).toEqual([["Hers."], { ralph: "set_aside" }])
})

test("what one sender wrote in a row costs one turn, and each request gets its own answer", async () => {
  const team = await withRalph("openai", ["A", "B"])
  await team.human.call("pause", {})
  await team.tess.send("ralph", "Staging is down", { kind: "heads_up" })
  const first = await team.human.request("ralph", "Deploy")
  await team.human.send("ralph", "Only the docs, I mean")
  const second = await team.human.request("ralph", "What is next?")
  await team.human.call("resume", {})
  await team.turnsEnded(2)
  expect(team.model.requests[0].latest).toMatch(/New:.*Staging is down.*Deploy.*Only the docs/s)
  expect(team.model.requests[0].latest).not.toContain("What is next")
  expect(await team.human.read()).toMatchObject([
    { replyTo: first.id, text: "A" },
    { replyTo: second.id, text: "B" },
  ])
})

test("a model's closing words wake no agent that asked nothing, and an answer gets no thanks", async () => {
  const team = await withRalph("openai", ["I'll keep that in mind for the plan.", "Thanks a lot, Tess! Anything more?"])
  await team.tess.send("ralph", "The suite got slower.")
  await team.turnsEnded(1)
  const [reply] = await team.tess.inbox()
  expect((await team.tess.show(reply.id)).deliveries).toMatchObject([{ mode: "quiet" }])
  await team.tess.reply(reply.id, "It was the cache.")
  await team.turnsEnded(2)
  expect(await team.all()).toHaveLength(3)
})

test("the chain limit stops two models that keep writing to each other", async () => {
  const keepWritingTo = (to) =>
    Array.from({ length: 10 }, (_, count) => [send({ to, text: `Round ${count}` }), ""]).flat()
  const [a, b] = [
    await scriptedModel("openai", ...keepWritingTo("b")),
    await scriptedModel("openai", ...keepWritingTo("a")),
  ]
  const team = await hostedTeam("sqlite", { members: { a: { run: a.run }, b: { run: b.run } }, limits: { chain: 4 } })
  await team.human.send("a", "Begin")
  await expect.poll(team.pending).toMatchObject([{ summary: expect.stringContaining("woke one another 4 times") }])
  expect(await team.turnsEnded(5)).toHaveLength(5)
})

test("the budget stops a model within a turn, and its mail waits for the next day", async () => {
  const callTeamTool = { tool: "team", args: {} }
  const team = await withRalph("openai", [callTeamTool, callTeamTool, "Good morning."], { budget: 150 })
  const { id } = await team.human.request("ralph", "How are we?", { deadline: "2d" })
  expect(await team.turnsEnded(1)).toEqual(["put_off"])
  await team.restart()
  const { notes } = await team.tess.send("ralph", "Hello", { kind: "heads_up" })
  expect(notes).toEqual(["ralph is out of its daily budget of 150 tokens for another 15 h."])
  expect(await team.pending()).toMatchObject([{ kind: "budget", from: "ralph" }])
  await team.quiet()
  await team.clock.advance("15h")
  expect((await team.answerTo(id)).text).toBe("Good morning.")
  expect((await team.member("ralph")).hosted.tokens).toMatchObject({ today: 100, total: 300 })
})

test("a missing key is reported, and the model is not called", async () => {
  const team = await withRalph("anthropic", [], { key: "NO_SUCH_KEY" })
  expect((await team.human.request("ralph", "Hello?")).notes).toEqual([
    "ralph is missing $NO_SUCH_KEY: set that, and run earshot trust.",
  ])
  expect(await team.pending()).toMatchObject([{ id: "$NO_SUCH_KEY" }])
  expect(await team.turnsEnded(0)).toEqual([])
})

test("the key follows no redirect", async () => {
  const elsewhere = await scriptedModel("openai")
  const team = await withRalph("openai", [
    { status: 307, headers: { location: `${elsewhere.run.url}/chat/completions` } },
  ])
  await team.human.request("ralph", "Hello?")
  await team.turnsEnded(1)
  expect(elsewhere.requests).toEqual([])
  expect((await team.member("ralph")).hosted.hindrance.why).toContain("redirects")
})

test("calls that make no sense are answered with an error, and no text gets one reminder", async () => {
  const team = await withRalph("openai", [
    { tool: "nope", args: {} },
    send("{broken"),
    send({ to: "tses", text: "Hi" }),
    "",
    "<think>Hm.</think> Sorry.",
  ])
  expect((await team.answerTo((await team.human.request("ralph", "Go")).id)).text).toBe("Sorry.")
  expect(team.model.requests.slice(1).map(({ latest }) => latest)).toEqual([
    expect.stringContaining("nope"),
    expect.stringMatching(/JSON/),
    expect.stringContaining("Did you mean tess?"),
    expect.stringContaining("needs an answer"),
  ])
})

test("a model can't read the hub's files through a ref", async () => {
  const team = await withRalph("openai", [
    send({ to: "tess", text: "Look", ref: `file:${import.meta.filename}` }),
    "No.",
  ])
  await team.answerTo((await team.human.request("ralph", "Go")).id)
  expect((await team.all()).filter(({ snapshot }) => snapshot)).toEqual([])
})

test("a model that never finishes is stopped by its steps, and one that never answers by its timeout", async () => {
  const callTeamTool = { tool: "team", args: {} }
  const team = await withRalph("openai", [callTeamTool, callTeamTool, () => NEVER], { steps: 2 })
  await team.human.request("ralph", "Go")
  await team.turnsEnded(1)
  expect((await team.pending())[0].summary).toContain("limit of 2 steps")
  await team.human.request("ralph", "Again")
  await expect.poll(() => team.model.requests).toHaveLength(3)
  await team.clock.advance("5m")
  expect(await team.turnsEnded(2)).toEqual(["failed", "failed"])
  await expect.poll(() => team.model.requests[2].isClosed).toBe(true)
})

test("a turn that only acknowledges a request is tried again", async () => {
  const team = await withRalph("openai", ["On it.", "It is fixed."])
  const { id } = await team.human.request("ralph", "Fix it")
  expect(await team.turnsEnded(1)).toEqual(["failed"])
  await team.clock.advance("2s")
  expect((await team.answerTo(id)).text).toBe("It is fixed.")
})

test.for([
  [{ status: 429 }, "rate_limit", ["failed", "done"]],
  [{ status: 503, headers: { "retry-after": "90" } }, "failed", ["failed"]],
])("%j shows as %s, and only a time that was named holds up a resume", async ([failure, code, turns]) => {
  const team = await withRalph("openai", [failure, "Here."])
  await team.human.request("ralph", "Are you there?")
  await team.turnsEnded(1)
  expect((await team.member("ralph")).hosted.hindrance.code).toBe(code)
  await team.human.call("resume", {})
  await team.quiet()
  expect(await team.turnsEnded(turns.length)).toEqual(turns)
  expect(await team.events("turn.began")).toHaveLength(turns.length)
})
