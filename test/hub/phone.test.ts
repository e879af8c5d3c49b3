import { once } from "node:events"
import { cpSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import { createServer, request } from "node:http"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { expect, inject, onTestFinished, test } from "vitest"
import { type Folder, MEMBERS, newRepository } from "../support/cli.js"
import { listening } from "../support/hosted.js"
import { newPostgres, repositoryOn } from "../support/hubs.js"

// Here the phone's address is on loopback. test/page/phone.test.ts has real networks, a browser and TLS.

const OPEN = ["ui", "--phone", "--host", "127.0.0.1"]
const CLOSE = ["ui", "--phone", "--close"]

/** Unlike `fetch`, this can set `Host`, and keeps no connection open. */
async function send(method: string, url: string, headers = {}) {
  const [response] = await once(request(url, { method, headers, agent: false }).end(), "response")
  return { status: response.statusCode, headers: response.headers, body: await text(response) }
}

/** Taps the button of a link. Gives a function that says how the hub answers that browser. */
async function signIn(link: string) {
  const { origin } = new URL(link)
  const cookie = (await send("POST", link, { origin })).headers["set-cookie"][0].split(";")[0]
  return (at = origin, headers = {}) =>
    send("POST", `${at}/page/call/overview`, { origin: at, cookie, ...headers }).then(
      ({ status }) => status,
      ({ code }) => code,
    )
}

const reach = (url: string) =>
  send("GET", url).then(
    ({ status }) => status,
    ({ code }) => code,
  )

async function occupy(port: number) {
  const server = createServer().listen(port, "127.0.0.1")
  onTestFinished(() => void server.close())
  await once(server, "listening")
  return server
}

const phoneFile = (repo: Folder) => join(repo.path, ".git", "earshot", "phone.json")

async function restartWith(repo: Folder, changes: object) {
  await repo.json("stop")
  writeFileSync(phoneFile(repo), JSON.stringify({ ...JSON.parse(readFileSync(phoneFile(repo), "utf8")), ...changes }))
  return repo.json("info")
}

test("the running hub opens a second address, which has the page and nothing that takes a token", async () => {
  const repo = newRepository()
  const before = await repo.json("info")
  const { url, phone } = await repo.json(...OPEN)
  expect(await repo.json("info")).toEqual({ ...before, phone })
  expect(await (await signIn(url))()).toBe(200)

  const { token } = JSON.parse(readFileSync(join(before.dir, "hub.json"), "utf8"))
  const routes = ["GET /v1/status", "POST /v1/calls", "POST /v1/stop", "GET /v1/export", "POST /mcp", "GET /a2a/tess/"]
  for (const route of [...routes, "GET /metrics", "GET /openapi.json"]) {
    const [method, path] = route.split(" ")
    const { status, body } = await send(method, phone.url + path, { authorization: `Bearer ${token}` })
    expect.soft([status, body], route).toEqual([404, expect.stringContaining("serves only the page")])
  }
})

test("it refuses another name, another origin and a browser that isn't signed in", async () => {
  const repo = newRepository()
  const { url, phone } = await repo.json(...OPEN)
  const host = `pages.example:${new URL(url).port}`
  for (const headers of [{}, { origin: "http://pages.example" }])
    expect((await send("POST", url, headers)).status).toBe(403)
  const ask = await signIn(url)
  for (const headers of [{ host, origin: `http://${host}` }, { host }, { origin: "http://127.0.0.1:1" }])
    expect.soft(await ask(phone.url, headers), JSON.stringify(headers)).toBe(403)
  expect(await ask(phone.url, { cookie: "" })).toBe(401)
})

test("previews don't use the link up, and a tap does", async () => {
  const { url, phone } = await newRepository().json(...OPEN)
  for (const method of ["GET", "HEAD", "GET"]) {
    const { status, headers } = await send(method, url)
    expect([status, headers["set-cookie"]]).toEqual([200, undefined])
  }
  expect(await (await signIn(url))()).toBe(200)
  expect((await send("POST", url, { origin: phone.url })).headers.location).toBe("/?link=spent")
})

test("behind TLS the cookie is Secure, whatever headers the proxy passes on", async () => {
  const origin = "https://shop.example"
  const { url, phone } = await newRepository().json(...OPEN, "--url", "HTTPS://Shop.example:443/")
  expect(phone.url).toBe(origin)
  const direct = url.replace(origin, `http://${phone.listensOn}`)
  expect((await send("POST", direct, { origin: "http://shop.example", host: "shop.example" })).status).toBe(403)
  expect((await send("POST", direct, { origin })).headers["set-cookie"][0]).toContain("; Secure")
})

test("a phone's cookie and bookmark outlast a stop, a kill, and closing and opening", async () => {
  const repo = newRepository()
  const ask = await signIn((await repo.json(...OPEN)).url)
  await repo.json("stop")
  expect(await ask()).toBe("ECONNREFUSED")
  await repo.killHub()
  await repo.json("status")
  expect(await ask()).toBe(200)

  expect((await repo.run(...CLOSE)).stdout).toMatch(/^The page is no longer open at http:/)
  expect(await ask()).toBe("ECONNREFUSED")
  await repo.killHub()
  expect([(await repo.json("info")).phone, await ask()]).toEqual([undefined, "ECONNREFUSED"])
  expect((await repo.run(...CLOSE)).stdout).toBe("The page was not open to phones.\n")

  await repo.json(...OPEN)
  expect(await ask()).toBe(200)
  const { events } = await repo.json("audit")
  const types = events.map(({ type }) => type).filter((type) => type.includes("phone"))
  expect(types).toEqual(["page.phone_opened", "page.phone_closed", "page.phone_opened"])
})

test("a moved repository stays open to phones, and a copy or a damaged file opens nothing", async () => {
  const repo = newRepository()
  const { phone } = await repo.json(...OPEN)
  await repo.json("stop")
  const [copy, moved] = [repo.at("../copy"), repo.at("../moved")]
  cpSync(repo.path, copy.path, { recursive: true })
  expect([(await copy.json("info")).phone, await reach(phone.url)]).toEqual([undefined, "ECONNREFUSED"])

  renameSync(repo.path, moved.path)
  expect([(await moved.json("info")).phone, await reach(phone.url)]).toEqual([phone, 200])
  expect([(await restartWith(moved, { port: "any" })).phone, await reach(phone.url)]).toEqual([
    undefined,
    "ECONNREFUSED",
  ])
})

test("the hub doesn't exit as idle until the phone's address has closed by itself", async () => {
  const repo = newRepository()
  const { phone } = await repo.json(...OPEN)
  expect(Math.round((Date.parse(phone.until) - Date.now()) / 86_400_000)).toBe(30)
  const until = Date.now() + 4000
  repo.write("earshot.yaml", `${MEMBERS}timing: { shutdown: 1s }\n`)
  await restartWith(repo, { until })
  await expect.poll(() => repo.hubs()).toEqual([])
  expect(Date.now()).toBeGreaterThanOrEqual(until)
  expect([(await repo.json("info")).phone, await reach(phone.url)]).toEqual([undefined, "ECONNREFUSED"])
})

test("a hub whose port for phones is taken starts all the same, says so, and takes it when it is free", async () => {
  const repo = newRepository()
  const { url, phone } = await repo.json(...OPEN)
  const ask = await signIn(url)
  await repo.json("stop")
  const other = await occupy(Number(new URL(url).port))
  const finding = async () => (await repo.run("doctor", "--json")).json.findings.find(({ check }) => check === "phone")

  expect((await repo.run("info")).stdout).toContain(`Phone: ${phone.url} is down`)
  expect(await finding()).toMatchObject({ result: "fault", detail: expect.stringContaining("another program has") })
  other.close()
  await expect.poll(() => ask()).toBe(200)
  expect(await finding()).toMatchObject({ result: "note", fix: expect.stringContaining("--close") })
})

test("a move that fails leaves the former address open, and one that works closes it", async () => {
  const repo = newRepository()
  const ask = await signIn((await repo.json(...OPEN)).url)
  const other = await occupy(0)
  const port = String(other.address().port)
  expect((await repo.run(...OPEN, "--port", port)).stderr).toContain("another program has that port")
  expect(await ask()).toBe(200)

  await once(other.close(), "close")
  const { phone } = await repo.json(...OPEN, "--port", port)
  expect([await ask(), await ask(phone.url)]).toEqual(["ECONNREFUSED", 200])
})

test("only the local human opens or closes it, and bad options are refused with their fix", async () => {
  const repo = newRepository()
  const { url: EARSHOT_URL, token: EARSHOT_TOKEN } = await repo.json("token", "create", "human")
  const remote = repo.withEnv({ EARSHOT_URL, EARSHOT_TOKEN })
  const refusals: [Folder, string[], string][] = [
    [repo.as("tess"), OPEN, "only a human"],
    [repo.as("tess"), CLOSE, "only a human"],
    [remote, OPEN, "the hub's own machine"],
    [remote, CLOSE, "the hub's own machine"],
    [remote, ["ui", "--phone"], "a phone can't reach http://127.0.0.1"],
    [repo, ["ui", "--port", "7071"], "Add --phone"],
    [repo, [...CLOSE, "--port", "7071"], "takes no --port"],
    [repo, [...OPEN, "--url", "https://shop.example/earshot"], "with no path"],
  ]
  for (const [folder, args, words] of refusals)
    expect.soft((await folder.run(...args)).stderr.replace(/\s+/g, " "), args.join(" ")).toContain(words)

  const body = JSON.stringify([{ operation: "openPhone", input: { host: "127.0.0.1" } }])
  const headers = { authorization: `Bearer ${EARSHOT_TOKEN}` }
  const [answer] = await (await fetch(`${EARSHOT_URL}/v1/calls`, { method: "POST", headers, body })).json()
  expect([answer.error.code, (await repo.json("info")).phone]).toEqual(["forbidden", undefined])
})

test("webhooks link to the phone's address while there is one, unless their settings name another", async () => {
  const [plain, named] = [await listening(() => {}), await listening(() => {})]
  const webhooks = { plain: plain.url, named: { url: named.url, page: "https://shop.example" } }
  const repo = newRepository(`${MEMBERS}webhooks: ${JSON.stringify(webhooks)}\n`)
  await repo.json("trust")
  const expectLinksAt = async (address: string) => {
    const { id } = await repo.json("send", "human", `Is it ${address}?`, "--kind", "proposal", "--as", "tess")
    const links = () => [plain, named].map(({ requests }) => requests.at(-1)?.body.data.url)
    await expect.poll(links).toEqual([address, "https://shop.example"].map((at) => `${at}/needs/proposal/${id}`))
  }

  await expectLinksAt((await repo.json(...OPEN)).phone.url)
  await repo.json(...CLOSE)
  await expectLinksAt((await repo.json("info")).url)
})

test.skipIf(!inject("postgres"))("on PostgreSQL the address has only the team that opened it", async () => {
  const { url: database } = await newPostgres()
  const [shop, bank] = [repositoryOn(database), repositoryOn(database, "name: bank\n")]
  const { url, phone } = await shop.json(...OPEN)
  const asBank = await signIn((await bank.json("ui")).url)
  expect([await asBank((await shop.json("info")).url), await asBank(phone.url)]).toEqual([200, 401])
  expect(await (await signIn(url))()).toBe(200)
})

test("an unknown address gives a browser the page and a program JSON, both with 404, at either address", async () => {
  const repo = newRepository()
  const { phone } = await repo.json(...OPEN)
  for (const address of [(await repo.json("info")).url, phone.url]) {
    const home = await send("GET", address)
    const accept = "text/html,application/xhtml+xml,*/*;q=0.8"
    expect(await send("GET", `${address}/nope/more`, { accept, "if-none-match": home.headers.etag })).toMatchObject({
      status: 404,
      body: home.body,
      headers: { "content-security-policy": home.headers["content-security-policy"] },
    })
    const { status, body } = await send("GET", `${address}/nope`, { accept: "*/*" })
    expect([status, JSON.parse(body).error.code]).toEqual([404, "not_found"])
    expect((await send("GET", `${address}/v1/nope`, { accept })).headers["content-type"]).toContain("json")
  }
})
