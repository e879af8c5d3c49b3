import { syncBuiltinESMExports } from "node:module"
import timers from "node:timers/promises"
import { afterEach, beforeEach, expect, test, vi } from "vitest"
import { askAndTake } from "../../shared/local/leased-messages.js"
import { BatchingCaller } from "./batching-caller.js"
import { HubConnection } from "./hub-connection.js"
import { remoteHub } from "./hub-finder.js"

// Fake timers don't reach `timers/promises`, and `vi.mock` wouldn't reach a module that another test file has loaded.
beforeEach(() => {
  vi.useFakeTimers()
  vi.spyOn(timers, "setTimeout").mockImplementation((length) => new Promise((resolve) => setTimeout(resolve, length)))
  syncBuiltinESMExports()
})
afterEach(() => {
  vi.restoreAllMocks()
  vi.useRealTimers()
  syncBuiltinESMExports()
})

const never = () => new Promise(() => {})
const answer = (status, body) => ({ status, headers: {}, body: JSON.stringify(body) })

/** How a hub treats a probe and a call. */
const STATES = {
  frozen: never,
  down: () => Promise.reject(Object.assign(new Error("refused"), { code: "ECONNREFUSED" })),
  busy: async (isProbe) => (isProbe ? answer(200, {}) : never()),
  noDatabase: async (isProbe) =>
    isProbe ? answer(503, { error: { code: "database_unavailable", message: "not ready" } }) : never(),
  well: async (isProbe) => answer(200, isProbe ? {} : [{ result: "done" }]),
}

function clientOf(hubs: Record<string, keyof typeof STATES>) {
  const [probes, outages] = [[], []]
  const transport = ({ url }, { path }) => {
    if (path === "/readyz") probes.push(url)
    return STATES[hubs[new URL(url).hostname]](path === "/readyz")
  }
  const finder = remoteHub(
    Object.keys(hubs)
      .map((name) => `http://${name}`)
      .join(),
    "token",
  )
  const onOutage = (warning) => outages.push(warning)
  const calls = new BatchingCaller(new HubConnection({ finder, transport, via: "api", retryFor: 30_000, onOutage }))
  /** Starts a call. The returned object gets the call's `outcome`, and the `seconds` that it took, when it ends. */
  const start = (name, input = {}) => {
    const [began, call] = [performance.now(), {}]
    const end = (outcome) => Object.assign(call, { outcome, seconds: Math.round((performance.now() - began) / 1000) })
    calls.call(name, input).then(end, end)
    return call
  }
  return { hubs, calls, start, probes, outages }
}

const advance = (seconds) => vi.advanceTimersByTimeAsync(seconds * 1000)

test.for([
  [{ a: "frozen" }, 12, "the hub at http://a has stopped answering."],
  [{ a: "noDatabase" }, 10, "the hub at http://a gets no answer from its PostgreSQL."],
  [{ a: "frozen", b: "frozen" }, 12, "the hubs at http://a,http://b have stopped answering."],
  [{ a: "frozen", b: "frozen", c: "frozen" }, 14, "the hubs at http://a,http://b,http://c have stopped answering."],
  [{ a: "noDatabase", b: "noDatabase" }, 12, expect.stringContaining("gets no answer from its PostgreSQL.")],
])("with %j, a call and a wait both fail within %i s", async ([hubs, most, message]) => {
  const calls = [clientOf(hubs).start("status"), clientOf(hubs).start("take", { wait: true })]
  await advance(most + 1)
  expect(calls).toMatchObject([{ outcome: { message } }, { outcome: { message } }])
})

test("a call goes on to the hub that answers, past two that are frozen", async () => {
  const call = clientOf({ a: "frozen", b: "frozen", c: "well" }).start("status")
  await advance(15)
  expect(call).toEqual({ outcome: "done", seconds: 12 })
})

test("a wait costs a probe every 4 s, and ends 12 s after the last one that was answered", async () => {
  const { hubs, start, probes } = clientOf({ a: "busy" })
  const wait = start("take", { wait: true })
  await advance(3600)
  expect(probes).toHaveLength(900)
  hubs.a = "frozen"
  await advance(15)
  expect(wait).toMatchObject({ outcome: { code: "hub_unreachable" }, seconds: 3612 })
})

test("a busy hub is given ten minutes for a call", async () => {
  const call = clientOf({ a: "busy" }).start("erase")
  await advance(610)
  expect(call).toMatchObject({ outcome: { message: expect.stringContaining("is running, but") }, seconds: 604 })
})

test("a timeout fails the queued calls too, only the sent call may have been stored, and the next call fails fast", async () => {
  const { hubs, start } = clientOf({ a: "frozen" })
  const sent = start("send", { key: "mine" })
  await advance(1)
  const queued = start("send")
  await advance(11)
  expect(sent.outcome.hint).toContain("The message may have been stored. Repeat it with the same key")
  expect(queued.outcome.hint).not.toContain("stored")
  const next = start("send")
  await advance(3)
  expect(next).toMatchObject({ outcome: { hint: expect.stringMatching(/with key: "[\w-]+"/) }, seconds: 2 })
  hubs.a = "well"
  const last = start("send")
  await advance(1)
  expect(last.outcome).toBe("done")
})

test("a wait outlasts a hub that is down and warns once, but gives up on an address that never had a hub", async () => {
  const { hubs, start, outages } = clientOf({ a: "busy" })
  const [wait, lost] = [start("take", { wait: true }), clientOf({ a: "down" }).start("take", { wait: true })]
  await advance(5)
  hubs.a = "down"
  await advance(300)
  hubs.a = "well"
  await advance(1)
  expect(outages).toEqual(["the hub at http://a can't be reached (ECONNREFUSED). Still waiting."])
  expect([wait.outcome, lost.outcome.code]).toEqual(["done", "hub_unreachable"])
})

test("a coding client's listener outlasts a frozen hub", async () => {
  const { hubs, start } = clientOf({ a: "frozen" })
  const listener = start("listen", { wait: true })
  await advance(300)
  hubs.a = "down"
  await advance(5)
  hubs.a = "well"
  await advance(1)
  expect(listener.outcome).toBe("done")
})

test("an ask whose hub freezes after the send says that the request stands", async () => {
  const { hubs, calls } = clientOf({ a: "well" })
  const onSent = () => Object.assign(hubs, { a: "frozen" })
  const failure = askAndTake(calls, { to: "tess" }, { onSent }).catch((cause) => cause)
  await advance(12)
  expect((await failure).hint).toContain("was sent, so don't ask again")
})

test("a wait that moves from one frozen hub to the next, with good answers in between, warns of nothing", async () => {
  const { hubs, start, outages } = clientOf({ a: "busy", b: "busy" })
  const wait = start("take", { wait: true })
  for (const frozen of ["a", "b", "a", "b"]) {
    Object.assign(hubs, { a: "busy", b: "busy", [frozen]: "frozen" })
    await advance(10)
  }
  expect([wait, outages]).toEqual([{}, []])
})
