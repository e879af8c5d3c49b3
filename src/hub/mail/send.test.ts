import { expect, onTestFinished, test, vi } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { refusal, startTeam, THREE_AGENTS } from "../../../test/support/team.js"

onEachDatabase((dialect) => {
  test("a ref to a message takes its id as loosely as any command does", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const { id } = await ralph.send("ira", "The plan")
    await ralph.send("tess", "See this", { ref: `message:#${id.toUpperCase()}` })
    expect(await tess.read()).toMatchObject([{ ref: { type: "message", value: id } }])
  })

  test("a message arrives with everything that was written, and with the hub's stamps", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const written = { subject: "CI", data: { failed: [1, 2] }, priority: "high" }
    const receipt = await ralph.send("tess", "The build fails", { ...written, ref: "file:ci.log", tags: ["CI"] })
    expect(receipt).toMatchObject({ duplicate: false, route: "direct", request: null })
    expect(await tess.read()).toEqual([
      {
        ...written,
        id: receipt.id,
        from: "ralph",
        to: ["tess"],
        kind: "message",
        text: "The build fails",
        ref: { type: "file", value: "ci.log" },
        tags: ["ci"],
        thread: receipt.id,
        replyTo: null,
        requiresResponse: false,
        request: null,
        sentAt: "2030-01-07T09:00:00.000Z",
        via: "api",
        attempt: 1,
      },
    ])
  })

  test("a message whose random id is taken gets another", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const random = vi.spyOn(Math, "random").mockReturnValue(0)
    onTestFinished(() => random.mockRestore())
    const first = await ralph.send("tess", "First")
    // The same six symbols come twice more: in the batch, and in its rerun.
    let draws = 0
    random.mockImplementation(() => (draws++ < 12 ? 0 : 0.5))
    const second = await ralph.send("tess", "Second")
    expect([first.id, second.id]).toEqual(["bbbbbb", "nsssss"])
    expect((await tess.read()).map(({ text }) => text)).toEqual(["First", "Second"])
  })

  test("a subject, data or a ref is enough without text", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const bodies = [
      { subject: "Green" },
      { data: 0 },
      { data: false },
      { data: [] },
      { ref: { type: "commit", value: "3f2a" } },
    ]
    for (const body of bodies) await ralph.call("send", { to: "tess", ...body })
    expect(await tess.read()).toMatchObject(bodies)
  })

  test("the spellings of other tools mean the same", async () => {
    const { ralph, tess } = await startTeam(dialect)
    await ralph.call("send", {
      source_agent: "ralph",
      target: "tess",
      type: "QUESTION",
      subject: "a",
      payload: { n: 1 },
    })
    await ralph.call("send", { from_agent: "Ralph", to_agent: "@tess", message_type: "inform", content: { n: 2 } })
    await ralph.call("send", { to: '["tess"]', message: "c", structured_data: [3], requires_response: "true" })
    expect(await tess.read()).toMatchObject([
      { kind: "request", subject: "a", text: "", data: { n: 1 } },
      { kind: "heads_up", text: "", data: { n: 2 } },
      { kind: "message", text: "c", data: [3], requiresResponse: true },
    ])
  })

  test.for([
    ["an unknown recipient among good ones", { to: "ira,tses" }, "unknown_name", /"tses".*Did you mean tess\?/],
    ["no recipient", { to: [] }, "invalid_input", /no recipient/],
    ["the hub as recipient", { to: "earshot" }, "unknown_name", /hub's own name/],
    ["only white space", { text: " \n", subject: " " }, "invalid_input", /empty/],
    ["an unknown kind", { kind: "reqest" }, "invalid_input", /Did you mean request\?/],
    ["an unknown priority", { priority: "asap" }, "invalid_input", /low, normal, high or urgent/],
    ["an unknown field", { subjcet: "x" }, "invalid_input", /Did you mean subject\?/],
    ["a response that answers nothing", { kind: "response" }, "invalid_input", /which message it answers/],
    ["a reply to an unknown id", { replyTo: "zzzzzz" }, "not_found", /zzzzzz/],
    ["an escalation to an agent", { kind: "escalation" }, "invalid_input", /goes to a human/],
    ["an ingest that wants an answer", { kind: "ingest", requiresResponse: true }, "invalid_input", /never needs/],
    ["data that is not JSON", { dataJson: "{oops" }, "invalid_input", /not valid JSON/],
    ["a number that can't be kept exactly", { dataJson: "[9007199254740993]" }, "invalid_input", /9007199254740993/],
    ["a ref that is no web address", { ref: "url:javascript:alert(1)" }, "invalid_input", /http or https/],
    ["a deadline in the past", { deadline: "2020-01-01T00:00Z" }, "invalid_input", /already passed/],
    ["a deadline with no zone", { deadline: "2031-01-01T00:00" }, "invalid_input", /with its zone/],
    ["another member as its sender", { from: "human" }, "forbidden", /comes from ralph/],
    ["a NUL and half a character in a name", { to: "te\0\ud83dss" }, "unknown_name", /te\\u0000/],
    ["a NUL in the id that it replies to", { replyTo: "a\0\ud83d" }, "not_found", /no message/],
  ])("a message with %s is refused, stores nothing and is in the audit log", async ([, fault, code, message]) => {
    const { ralph, human } = await startTeam(dialect)
    expect(await refusal(ralph.send("tess", "Hello", fault))).toMatchObject({
      code,
      message: expect.stringMatching(message),
    })
    expect((await human.call("history", {})).messages).toEqual([])
    expect((await human.call("audit", { limit: 1 })).events).toMatchObject([
      { type: "message.refused", actor: "ralph", data: { code } },
    ])
    expect(await human.call("verify", {})).toMatchObject({ ok: true })
  })

  test("someone who is not a member can't send", async () => {
    const { as, tess } = await startTeam(dialect)
    expect((await refusal(as("rlaph").send("tess", "Hi"))).message).toContain("Did you mean ralph?")
    expect(await tess.inbox()).toEqual([])
  })

  test("data must match the schema of its kind, in any spelling of the kind, and of no other", async () => {
    const schema = "{ type: object, required: [passed], properties: { passed: { type: integer } } }"
    const { ralph, tess } = await startTeam(dialect, `${THREE_AGENTS}kinds:\n  inform: { schema: ${schema} }`)
    const send = (kind, data) => ralph.send("tess", "Results", { kind, data })
    expect((await refusal(send("notification", { passed: "all" }))).message).toContain("data.passed must be integer")
    expect((await refusal(send("heads_up", undefined))).message).toContain("schema for heads_up")
    await send("heads_up", { passed: 3 })
    await send("message", { passed: "all" })
    expect(await tess.inbox()).toMatchObject([{ data: { passed: 3 } }, { kind: "message" }])
  })

  test("NUL, half characters, emoji and extreme numbers come back exactly", async () => {
    const { ralph, tess, human, restart } = await startTeam(dialect)
    const text = "a\0b \ud83d \udc00 👩‍👩‍👧 \\u0000 '\"\\ \r\n\te\u0301 \ufeff "
    const data = { [text]: text, numbers: [Number.MAX_SAFE_INTEGER, -1e308, 5e-324, 0.1], z: 1, a: null }
    await ralph.send("tess", text, { subject: text, data, key: text, ref: { type: "file", value: text }, tags: "🎉" })
    await restart()
    const [message] = await tess.read()
    expect(message).toMatchObject({ text, subject: text, ref: { value: text }, tags: ["🎉"] })
    expect(JSON.stringify(message.data)).toBe(JSON.stringify(data))
    expect((await tess.call("search", { words: "numbers" })).messages).toHaveLength(1)
    expect(await human.call("verify", {})).toMatchObject({ ok: true })
  })

  test("a key called __proto__ is data like any other", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const dataJson = '{"__proto__":{"a":1},"constructor":2}'
    await ralph.call("send", { to: "tess", dataJson, key: "k" })
    expect(JSON.stringify((await tess.read())[0].data)).toBe(dataJson)
  })

  test("the receipt says when a recipient is offline, and since when", async () => {
    const { ralph, tess, clock } = await startTeam(dialect)
    expect((await ralph.send("tess", "One")).notes).toEqual(["tess is offline, not seen yet."])
    await tess.read()
    expect((await ralph.send("tess", "Two")).notes).toEqual([])
    await clock.advance("12m")
    expect((await ralph.send("tess", "Three")).notes).toEqual(["tess is offline, last seen 12 min ago."])
  })

  test("only unread mail from a recipient counts as crossed", async () => {
    const { ralph, tess, ira } = await startTeam(dialect)
    const hasCrossed = async (sent) => (await sent).notes.join().includes("crossed")
    await ira.send("ralph", "From someone else")
    await tess.send("ralph", "A log", { kind: "ingest" })
    expect(await hasCrossed(ralph.send("tess", "One"))).toBe(false)
    const { id } = await tess.send("ralph", "News")
    expect(await hasCrossed(ralph.send("tess", "Two"))).toBe(true)
    expect(await hasCrossed(ralph.reply(id, "Three"))).toBe(false)
  })
})
