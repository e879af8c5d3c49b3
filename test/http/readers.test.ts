import { once } from "node:events"
import { connect } from "node:net"
import { expect, onTestFinished, test } from "vitest"
import { MEMBERS } from "../support/cli.js"
import { httpClient, httpTeam } from "../support/http.js"
import { sdk } from "../support/sdk.js"

const LARGE = "x".repeat(1_000_000)

/** Asks, and then reads nothing until told to. */
function openStalledReader(url: string, token: string, path: string) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1").pause()
  onTestFinished(() => void socket.destroy())
  socket.on("error", () => {})
  socket.write(`GET ${path} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\nauthorization: Bearer ${token}\r\n\r\n`)
  return async () => {
    let size = 0
    socket.on("data", ({ length }) => (size += length)).resume()
    await once(socket, "close").catch(() => {})
    return size
  }
}

const metric = async (url, name) =>
  Number(new RegExp(`^earshot_${name} (\\d+)`, "m").exec(await (await fetch(`${url}/metrics`)).text())?.[1] ?? 0)

test("readers that stall are cut off before their answers pile up, and the others go on", async () => {
  const { url, ralph, tess } = await httpTeam()
  for (let count = 0; count < 8; count++) await ralph.post("/v1/messages", { to: "tess", text: LARGE })
  await metric(url, "teams")
  const readers = Array.from({ length: 16 }, () => openStalledReader(url, tess.token, "/v1/inbox"))
  await expect.poll(() => metric(url, 'calls_total{operation="inbox",outcome="ok"}')).toBe(16)
  expect((await ralph.post("/v1/messages", { to: "ira", text: "hello" })).status).toBe(200)

  const whole = (await Promise.all(readers.map((read) => read()))).filter((size) => size > 8 * LARGE.length)
  expect(whole.length).toBe(8)
  expect((await tess.get("/v1/inbox")).body.messages).toHaveLength(8)
})

test("an event stream that stalls is given no more of the log", async () => {
  const { repo, url, human } = await httpTeam()
  const ralph = await sdk.connect({ cwd: repo.path, as: "ralph" })
  const tags = Array.from({ length: 100 }, (_, n) => `${n}`.padEnd(100, "t"))
  await Promise.all(Array.from({ length: 2000 }, () => ralph.send("tess", "hello", { tags })))
  const pagesRead = () => metric(url, 'calls_total{operation="audit",outcome="ok"}')
  await pagesRead()
  openStalledReader(url, human.token, "/v1/events?after=0")
  await expect.poll(pagesRead).toBeGreaterThan(1)

  const before = await pagesRead()
  const following = await human.events({ "last-event-id": "0" })
  await expect.poll(() => following.received().length).toBeGreaterThan(2000)
  // The log is eleven pages of 2 MB. The reader that follows has had them all, and the stalled one only a socket's worth.
  expect((await pagesRead()) - before).toBeLessThan(12 + 6)
  await ralph.close()
}, 120_000)

test("one batch of calls can't ask for more than two full pages", async () => {
  const { ralph, tess } = await httpTeam()
  for (let count = 0; count < 8; count++) await ralph.post("/v1/messages", { to: "tess", text: LARGE })
  const { body } = await tess.post("/v1/calls", Array(1000).fill({ operation: "inbox" }))
  expect(body.slice(0, 5).map(({ error }) => error?.code)).toEqual([
    undefined,
    undefined,
    undefined,
    "rate_limited",
    "rate_limited",
  ])
})

test("each token has its own rate limit, and calls that it holds back stay in order", async () => {
  const { url, human, ralph, tess } = await httpTeam(`${MEMBERS}limits: { rate: 200, burst: 5 }\n`)
  const client = await sdk.connect({ url, token: ralph.token })
  const texts = Array.from({ length: 40 }, (_, n) => `${n}`)
  await Promise.all(texts.map((text) => client.send("tess", text)))
  await client.close()
  expect((await tess.get("/v1/inbox")).body.messages.map(({ text }) => text)).toEqual(texts)

  const second = httpClient(url, (await human.post("/v1/tokens", { name: "ralph" })).body.token)
  const { body } = await ralph.post("/v1/calls", Array(50).fill({ operation: "report" }))
  expect(body.at(-1).error.code).toBe("rate_limited")
  expect((await second.get("/v1/me")).status).toBe(200)
})
