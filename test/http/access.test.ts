import { once } from "node:events"
import { get } from "node:http"
import { describe, expect, test } from "vitest"
import { httpClient, httpTeam } from "../support/http.js"

describe("tokens", () => {
  test("every route but those for health, metrics and OpenAPI needs a token that the hub made", async () => {
    const { url } = await httpTeam()
    expect((await httpClient(url).get("/healthz")).status).toBe(200)
    const { paths } = (await httpClient(url).get("/openapi.json")).body
    const routes = Object.entries({ ...paths, "/mcp": { post: {} }, "/v1/nothing": { get: {} } })
      .filter(([path]) => !["/healthz", "/readyz", "/metrics"].includes(path))
      .flatMap(([path, methods]) =>
        Object.keys(methods).map((method) => [method.toUpperCase(), path.replace(/\{\w+\}/, "tess")]),
      )
    expect(routes.length).toBeGreaterThan(20)
    for (const token of [undefined, "made-up"]) {
      for (const [method, path] of routes) {
        const { status, headers, body } = await httpClient(url, token).request(method, path)
        const answer = [status, body.error?.code, headers.get("www-authenticate")]
        expect.soft(answer, `${method} ${path} with token ${token}`).toEqual([401, "unauthorized", "Bearer"])
      }
    }
  })

  test("a token works across a restart", async () => {
    const { repo, tess } = await httpTeam()
    await repo.killHub()
    await repo.json("status")
    expect((await tess.get("/v1/me")).body.name).toBe("tess")
  })

  test("revoking ends the member's open streams and waits, and nobody else's", async () => {
    const { repo, ralph, tess } = await httpTeam()
    const [stream, otherStream] = [await tess.events(), await ralph.events()]
    const taking = tess.post("/v1/inbox/take", { wait: true })
    await repo.untilState("tess", "idle")
    expect(await repo.json("token", "revoke", "tess")).toEqual({ revoked: 1 })

    expect([await stream.ended, (await taking).status]).toEqual(["closed", 401])
    expect((await tess.get("/v1/inbox")).status).toBe(401)
    const { id } = await repo.json("send", "ralph", "hello")
    await expect.poll(otherStream.received).toContainEqual(expect.objectContaining({ message: id }))
  })

  test("a token learns nothing of other members' mail, by any route", async () => {
    const { human, ralph, ira } = await httpTeam()
    const stream = await ira.events()
    const { id } = (await ralph.post("/v1/messages", { to: "human", text: "confidential", kind: "request" })).body
    const own = (await ralph.post("/v1/messages", { to: "ira", text: "for ira" })).body
    for (const path of ["history", "history?member=ralph", "search?words=confidential", "audit", "status", "inbox"]) {
      expect
        .soft(JSON.stringify((await ira.get(`/v1/${path}`)).body), path)
        .not.toMatch(new RegExp(`confidential|"${id}"`))
    }
    expect((await ira.get(`/v1/messages/${id}`)).body).toEqual({ error: expect.any(Object) })
    await expect.poll(stream.received).toContainEqual(expect.objectContaining({ message: own.id }))
    expect(stream.received().map(({ message }) => message)).not.toContain(id)
    expect((await human.get(`/v1/messages/${own.id}`)).body.text).toBe("for ira")
  })

  test("a token can't choose its sender or its via with the headers of the local user", async () => {
    const { human, tess } = await httpTeam()
    const send = (headers) => tess.request("POST", "/v1/messages", { to: "ira", text: "hi" }, headers)
    expect((await send({ "earshot-as": "human" })).status).toBe(403)
    await send({ "earshot-via": "terminal" })
    expect((await human.get("/v1/history")).body.messages).toMatchObject([{ from: "tess", via: "api" }])
  })
})

describe("web pages", () => {
  // fetch would not let Host be set. The request itself always goes to the test's own hub.
  async function answerTo(url, token, headers) {
    const request = get(url, { headers: { authorization: `Bearer ${token}`, ...headers }, agent: false })
    const [response] = await once(request, "response")
    return response.resume()
  }

  test("the hub is on loopback, and refuses a foreign Host or Origin even with a token", async () => {
    const { url, human } = await httpTeam()
    const { hostname, port } = new URL(url)
    expect(hostname).toBe("127.0.0.1")
    const foreign = [
      { host: `pages.example:${port}` },
      { host: "127.0.0.1.example" },
      { host: `pages.example:${port}`, origin: `http://pages.example:${port}` },
      { origin: "https://pages.example" },
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
    ]
    for (const path of ["/v1/inbox", "/v1/events", "/mcp", "/healthz"]) {
      for (const headers of foreign) {
        const answer = await answerTo(url + path, human.token, headers)
        const seen = [answer.statusCode, answer.headers["access-control-allow-origin"]]
        expect.soft(seen, `${path} ${JSON.stringify(headers)}`).toEqual([403, undefined])
      }
    }
    for (const headers of [{ origin: url }, { host: `localhost:${port}`, origin: `http://localhost:${port}` }]) {
      expect((await answerTo(`${url}/v1/inbox`, human.token, headers)).statusCode).toBe(200)
    }
  })
})
