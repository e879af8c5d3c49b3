import { expect, test } from "vitest"
import { MEMBERS } from "../support/cli.js"
import { httpTeam } from "../support/http.js"

test("a message is queued, delivered, read and answered, and show tells each step", async () => {
  const { ralph, tess } = await httpTeam()
  const { status, body: receipt } = await ralph.post("/v1/messages", { to: "tess", text: "Green?", kind: "request" })
  expect([status, receipt.route]).toEqual([200, "direct"])
  const ids = [receipt.id]
  const state = async () => (await ralph.get(`/v1/messages/${receipt.id}`)).body.deliveries[0].state

  expect((await tess.get("/v1/inbox?limit=5")).body).toMatchObject({
    messages: [{ from: "ralph", via: "api" }],
    next: null,
  })
  expect(await state()).toBe("queued")
  expect((await tess.post("/v1/inbox/take")).body.messages).toMatchObject([{ id: receipt.id, attempt: 1 }])
  expect((await tess.post("/v1/inbox/extend", { ids })).body).toEqual({ ids })
  expect(await state()).toBe("delivered")
  await tess.post("/v1/inbox/ack", { ids })
  expect(await state()).toBe("read")
  await tess.post("/v1/messages", { replyTo: receipt.id, text: "Green." })
  expect(await state()).toBe("answered")
})

test("take with wait blocks until a message comes, or gives an empty page", async () => {
  const { repo, ralph, tess } = await httpTeam()
  expect(await tess.post("/v1/inbox/take", { wait: "20ms" })).toMatchObject({ status: 200, body: { messages: [] } })
  const taking = tess.post("/v1/inbox/take", { wait: "1m", limit: 1 })
  await repo.untilState("tess", "idle")
  await ralph.post("/v1/messages", { to: "tess", text: "wake up" })
  expect((await taking).body.messages).toMatchObject([{ text: "wake up" }])
})

test.each([
  { source_agent: "ralph", target: "tess", type: "question", payload: { files: ["a.ts"] }, response_required: true },
  {
    from_agent: "ralph",
    to_agent: "tess",
    message_type: "propose",
    structured_data: { files: ["a.ts"] },
    requires_response: true,
  },
  { from: "ralph", target: "tess", type: "message", content: { files: ["a.ts"] }, requires_response: true },
])("a message with a subject and a payload but no text goes there and back: %j", async (body) => {
  const { repo, ralph, tess } = await httpTeam()
  const { id } = (await ralph.post("/v1/messages", { ...body, subject: "Review" })).body
  expect((await repo.as("tess").run("inbox")).stdout).toMatch(/Review[\s\S]*a\.ts/)
  expect((await tess.post("/v1/inbox/take")).body.messages).toMatchObject([
    { id, from: "ralph", to: ["tess"], subject: "Review", text: "", data: { files: ["a.ts"] }, requiresResponse: true },
  ])
  await tess.post("/v1/messages", { to_agent: "ralph", message_type: "response", replyTo: id, message: "Fine." })
  expect((await ralph.post("/v1/inbox/take")).body.messages).toMatchObject([{ kind: "response", text: "Fine." }])
  expect((await ralph.get(`/v1/messages/${id}`)).body.request.state).toBe("answered")
})

test("a body is read as JSON even with the content type that curl gives it", async () => {
  const { ralph } = await httpTeam()
  const headers = { "content-type": "application/x-www-form-urlencoded" }
  expect((await ralph.request("POST", "/v1/messages", { to: "tess", text: "a=b&c" }, headers)).status).toBe(200)
})

test("each failure is a Failure with a fitting status", async () => {
  const { human, ralph } = await httpTeam(`${MEMBERS}rules: [{ when: { contains: secret }, then: { deny: hush } }]\n`)
  await human.post("/v1/members/ira/retire")
  await ralph.post("/v1/messages", { to: "tess", text: "first", key: "k" })
  const send = (body) => ["POST", "/v1/messages", body]
  const cases = [
    [400, "invalid_input", send("{broken")],
    [400, "invalid_input", send("null")],
    [400, "invalid_input", send([])],
    [400, "invalid_input", send({ to: "tess" })],
    [400, "invalid_input", send({ to: "tess", target: "ralph", text: "hi" })],
    [400, "invalid_input", ["GET", "/v1/inbox?limit=many"]],
    [400, "invalid_input", ["POST", "/v1/inbox/ack", {}]],
    [403, "forbidden", send({ from: "tess", to: "human", text: "hi" })],
    [403, "denied", send({ to: "tess", text: "a secret" })],
    [404, "unknown_name", send({ to: "tses", text: "hi" })],
    [404, "not_found", ["GET", "/v1/messages/zzzzzz"]],
    [404, "not_found", ["GET", "/v1/nothing"]],
    [409, "key_reused", send({ to: "tess", text: "second", key: "k" })],
    [410, "retired", send({ to: "ira", text: "hi" })],
    [413, "too_large", send({ to: "tess", text: "x".repeat(1024 * 1024 + 1) })],
    [413, "too_large", send(`{"to": "tess", "data": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`)],
    [413, "too_large", send({ to: "tess", text: "x".repeat(8 * 1024 * 1024) })],
  ]
  for (const [status, code, request] of cases) {
    const expected = { status, body: { error: { code, message: expect.any(String) } } }
    expect.soft(await ralph.request(...request), JSON.stringify(request).slice(0, 100)).toMatchObject(expected)
  }
  expect((await human.get("/v1/history")).body.messages).toHaveLength(1)
})

test("a token that calls too fast gets 429 and when to try again, while the local user has no limit", async () => {
  const { repo, tess } = await httpTeam()
  repo.write("earshot.yaml", `${MEMBERS}limits: { rate: 1, burst: 2 }\n`)
  const answers = await Promise.all(Array.from({ length: 100 }, () => tess.get("/v1/inbox")))
  const refusal = answers.find(({ status }) => status === 429)
  expect([refusal.body.error.code, refusal.headers.get("retry-after")]).toEqual(["rate_limited", "1"])
  expect((await repo.as("tess").json("inbox")).messages).toEqual([])
})

test("events stream from now on, and resume by Last-Event-ID across kill -9 with no gap", async () => {
  const { repo, human, ralph } = await httpTeam()
  const live = await human.events()
  expect(live.response.headers.get("content-type")).toContain("text/event-stream")
  const { body: first } = await ralph.post("/v1/messages", { to: "tess", text: "one" })
  await expect.poll(live.received).toMatchObject([{ seq: first.event, type: "message.sent", message: first.id }])

  await repo.killHub()
  await live.ended
  for (const text of ["two", "three"]) await repo.json("send", "tess", text)
  const resumed = await human.events({ "last-event-id": live.lastId() })
  await repo.json("send", "tess", "four")
  const { events } = await repo.json("audit", "--after", String(first.event))
  expect(events).toHaveLength(3)
  await expect.poll(resumed.received).toEqual(events)
})

test("a stream that is cut off before its first event still knows where to resume", async () => {
  const { repo, human } = await httpTeam()
  const { events } = await repo.json("audit")
  await expect.poll((await human.events()).lastId).toBe(String(events.at(-1).seq))
  expect((await human.events({ "last-event-id": "nonsense" })).response.status).toBe(400)
})

test("behind a TLS proxy, the addresses that the hub gives out are https", async () => {
  const { url, human } = await httpTeam()
  const { body } = await human.request("POST", "/v1/sign-in-links", {}, { "x-forwarded-proto": "https" })
  expect(new URL(body.url).origin).toBe(url.replace("http:", "https:"))
})
