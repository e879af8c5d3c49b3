import { expect, test } from "vitest"
import { httpClient } from "../support/http.js"
import { a2aTeam, inboxOf, officialClient } from "./support.js"

const CARD = ".well-known/agent-card.json"
const message = { messageId: "m", role: "ROLE_USER", parts: [{ text: "Hello?" }] }
const call = (method, params = { message, configuration: { returnImmediately: true } }) => ({
  jsonrpc: "2.0",
  id: 7,
  method,
  params,
})

test("each member has a card made from its profile, and nothing else has one", async () => {
  const { ralph, human, url } = await a2aTeam()
  expect((await ralph.get(`/a2a/TESS/${CARD}`)).body).toMatchObject({
    name: "tess",
    description: "Writes and runs tests.",
    supportedInterfaces: [{ url: `${url}/a2a/tess/`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: { streaming: true },
    securitySchemes: { token: { httpAuthSecurityScheme: { scheme: "Bearer" } } },
    skills: [{ id: "ask", tags: ["tester", "coverage"] }, { name: "fuzzing" }],
  })
  const proxied = await ralph.request("GET", "/a2a/tess", undefined, { "x-forwarded-proto": "https" })
  expect(proxied.body.supportedInterfaces[0].url).toBe(`${url.replace("http", "https")}/a2a/tess/`)

  await human.post("/v1/members", { name: "Zoë" })
  const { id } = await (await officialClient(url, "zoë", ralph.token)).start("Hello?")
  expect((await ralph.get(`/v1/messages/${id}`)).body.to).toEqual(["Zoë"])

  expect((await ralph.get(`/a2a/tses/${CARD}`)).body.error.message).toContain("Did you mean tess?")
  expect((await ralph.get(`/a2a/${CARD}`)).body.error.hint).toContain("with the last slash")
  for (const name of ["qa", "general", "tess,ira", "%ff"])
    expect((await ralph.post(`/a2a/${name}`, call("SendMessage"))).status).toBe(404)
  await human.post("/v1/members/ira/retire")
  expect((await ralph.get(`/a2a/ira/${CARD}`)).status).toBe(410)
})

test("everything needs a token, and revoking it ends an open stream", async () => {
  const { toTess, human, url } = await a2aTeam()
  for (const stranger of [httpClient(url), httpClient(url, "es_wrong")]) {
    for (const path of [`/a2a/tess/${CARD}`, `/a2a/nobody/${CARD}`, "/a2a"])
      expect((await stranger.get(path)).status).toBe(401)
    expect((await stranger.post("/a2a/tess", call("SendMessage"))).status).toBe(401)
  }
  const next = toTess.stream("Hello?")
  await next()
  await human.post("/v1/tokens/revoke", { name: "ralph" })
  await expect(next()).rejects.toThrow(/UNAUTHORIZED/)
})

test("a task is there only for its sender, at the member that was asked", async () => {
  const { toTess, url, ralph, tess, ira } = await a2aTeam()
  const { id } = await toTess.start("A secret.")
  const plain = (await ralph.post("/v1/messages", { to: "tess", text: "No request." })).body.id
  const notFound = { name: "TaskNotFoundError" }
  for (const [name, { token }] of [
    ["tess", ira],
    ["tess", tess],
    ["ira", ralph],
  ]) {
    const other = await officialClient(url, name, token)
    await expect(other.get(id)).rejects.toMatchObject(notFound)
    await expect(other.cancel(id)).rejects.toMatchObject(notFound)
    await expect(other.subscribe(id)()).rejects.toMatchObject(notFound)
    await expect(other.start("More.", { taskId: id })).rejects.toMatchObject(notFound)
  }
  for (const unknown of [plain, "", "x".repeat(200)]) await expect(toTess.get(unknown)).rejects.toMatchObject(notFound)
})

test("the team's rules hold, and a refusal keeps its cause and its status", async () => {
  const { ralph, tess, toTess } = await a2aTeam("rules:\n  - when: { to: tess }\n    then: { deny: tess is away }\n")
  for (const method of ["SendMessage", "SendStreamingMessage"]) {
    expect(await ralph.post("/a2a/tess", call(method))).toMatchObject({
      status: 403,
      body: { id: 7, error: { code: -32000, data: [{ reason: "DENIED" }] } },
    })
  }
  await expect(toTess.ask("Hello?")).rejects.toThrow("tess is away")
  expect(await inboxOf(tess)).toEqual([])
})

test("a token that is limited to certain recipients is limited here too", async () => {
  const { human, url, ira } = await a2aTeam()
  const { token } = (await human.post("/v1/tokens", { name: "ralph", to: "tess" })).body
  expect((await (await officialClient(url, "tess", token)).start("Hello?")).status.state).toBe("TASK_STATE_SUBMITTED")
  expect([403, 404]).toContain((await httpClient(url, token).post("/a2a/ira", call("SendMessage"))).status)
  expect(await inboxOf(ira)).toEqual([])
})

test("a call with no version is taken by its method, and what is wrong with one is named", async () => {
  const { ralph } = await a2aTeam()
  const answerTo = async (body, headers = {}) => (await ralph.request("POST", "/a2a/tess", body, headers)).body
  expect((await answerTo(call("SendMessage"))).result.task.status.state).toBe("TASK_STATE_SUBMITTED")
  const withMetadata = (earshot) => call("SendMessage", { message: { ...message, metadata: { earshot } } })
  for (const [body, code, words, headers] of [
    [call("message/send"), -32009, "speaks A2A 1.0"],
    [call("SendMessage"), -32009, '"2.0"', { "a2a-version": "2.0" }],
    [call("Dance"), -32601, "method"],
    ["{", -32700, "not valid JSON"],
    ["[]", -32602, "one JSON-RPC request"],
    [call("SendMessage", {}), -32602, "messageId"],
    [call("SendMessage", { message: { ...message, parts: [{ file: {} }] } }), -32602, "none of text"],
    [call("SendMessage", { message: { ...message, parts: [null] } }), -32602, "params"],
    [call("SendMessage", { message: { ...message, contextId: "c".repeat(93) } }), -32602, "too long"],
    [withMetadata({ to: "ira" }), -32602, "not a known field"],
    [call("CreateTaskPushNotificationConfig", { taskId: "x" }), -32003, "SubscribeToTask"],
  ])
    expect((await answerTo(body, headers)).error).toMatchObject({ code, message: expect.stringContaining(words) })
})
