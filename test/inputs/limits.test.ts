import { expect, test } from "vitest"
import { BUILT_COMMAND, newRepository } from "../support/cli.js"
import { httpClient } from "../support/http.js"
import { startRoom } from "../support/rooms.js"

// A hub that looked at all of one of these bodies would run out of memory, or out of the test's time.

const HEAP_MB = 128
/** As much as the hub reads of a body. Text within the limit can take that much, if all of it is escaped. */
const BODY = 8_000_000
const MIB = 1024 * 1024
const SLOW = { timeout: 180_000 }

async function smallHub() {
  const repo = newRepository()
  const [node, earshot] = BUILT_COMMAND
  const hub = repo.startProgram(node, `--max-old-space-size=${HEAP_MB}`, earshot, "serve", "--json")
  await expect.poll(hub.stdout).toContain("url")
  const { url, token } = await repo.json("token", "create", "tess")
  return { repo, hub, url, tess: httpClient(url, token) }
}

const many = (item, size = BODY) => `${item},`.repeat(size / (item.length + 1)) + item
const nested = (size = BODY) => "[".repeat(size / 2) + "]".repeat(size / 2)
const fieldsOf = (count) => Array.from({ length: count }, (_, at) => `"f${at}":0`).join()
const sending = (fields) => ["messages", `{${fields}}`]
const message = (more) => sending(`"to":"ira","text":"Hi",${more}`)
const long = (letter = "x") => `"${letter.repeat(BODY / Buffer.byteLength(letter))}"`

const SIZE = "limit of 1,048,576 bytes"
const VALUES = "more than 100,000 values"

const PAST_A_LIMIT = [
  ["a body", SIZE, () => sending(`"text":"${"x".repeat(4 * BODY)}"`)],
  ["a text", SIZE, () => sending(`"to":"ira","text":${long()}`)],
  ["a subject", SIZE, () => message(`"subject":${long("語")}`)],
  ["millions of objects", SIZE, () => message(`"data":[${many("{}")}]`)],
  ["millions of objects as text", SIZE, () => message(`"dataJson":"[${many("{}")}]"`)],
  ["millions of levels", SIZE, () => message(`"data":${nested()}`)],
  ["many fields", SIZE, () => message(`"data":{${fieldsOf(650_000)}}`)],
  ["levels within the size", "64 levels", () => message(`"data":${nested(MIB - 100)}`)],
  ["recipients", "1,000 recipients", () => sending(`"text":"Hi","to":"${many("ira", 40_000)}"`)],
  ["a million recipients", "100,000 items", () => sending(`"text":"Hi","to":"${many("ira", 4 * MIB)}"`)],
  ["a million that are no names", VALUES, () => sending(`"text":"Hi","to":[${many("true", 4 * MIB)}]`)],
  ["a name that normalizing would spell out", "nobody", () => sending(`"text":"Hi","to":${long("ﷺ")}`)],
  ["tags", "100 items", () => message(`"tags":[${many("0", 100_000)}]`)],
  ["a tag", "100 characters", () => message(`"tags":${long("a ")}`)],
  ["options", "20 items", () => message(`"options":[${many("0", 100_000)}]`)],
  ["a kind", "not a kind", () => message(`"kind":${long("a_")}`)],
  ["a key", "500 characters", () => message(`"key":${long()}`)],
  ["a ref", "4,096 characters", () => message(`"ref":"file:${"x".repeat(BODY)}"`)],
  ["a deadline", "not a deadline", () => message(`"deadline":${long("1s")}`)],
  ["a snapshot", "base64", () => message(`"ref":"file:a","snapshot":{"base64":"${"A".repeat(BODY)}!"}`)],
  ["unknown fields", "not a known field", () => message(fieldsOf(200_000))],
  ["ids", "1,000 items", () => ["inbox/ack", `{"ids":[${many("0", 100_000)}]}`]],
  ["an id", "64 characters", () => ["inbox/ack", `{"ids":[${long("\u0085")}]}`]],
  ["calls", "1000 calls", () => ["calls", `[${many("{}", MIB)}]`]],
  ["a task", SIZE, () => ["tasks", `{"title":"T","text":${long()}}`]],
  ["a task's dependencies", VALUES, () => ["tasks", `{"title":"T","after":[${many('"x"', 4 * MIB)}]}`]],
  ["patterns", "100 items", () => ["reservations", `{"patterns":[${many("0", 100_000)}]}`]],
  ["a glob", "64 alternatives", () => ["reservations", `{"patterns":"${"{a,b}".repeat(100)}"}`]],
  ["a profile", "4,000 characters", () => ["members", `{"name":"tess","profile":${long("a ")}}`]],
  ["wrong groups", "can't be a name", () => ["members", `{"name":"tess","groups":[${many('"!"', 399_000)}]}`]],
  ["variables", VALUES, () => ["worktrees", `{"name":"w","env":{${fieldsOf(200_000)}}}`], "human"],
]

test("a hub with a small heap refuses what is past each limit, names the cause, and stores nothing", SLOW, async () => {
  const { repo, hub, url, tess } = await smallHub()
  const callers = { tess, human: httpClient(url, (await repo.json("token", "create", "human")).token) }
  for (const [what, cause, request, caller = "tess"] of PAST_A_LIMIT) {
    const [path, body] = request()
    const answer = await callers[caller]
      .post(`/v1/${path}`, body)
      .catch(() => expect.unreachable(`${what}: ${hub.stderr()}`))
    expect.soft([400, 404, 413], what).toContain(answer.status)
    expect.soft(answer.body.error?.message, what).toContain(cause)
    expect.soft(JSON.stringify(answer.body).length, `the length of the answer to ${what}`).toBeLessThan(1000)
  }
  expect([(await repo.json("history")).messages, (await repo.json("task", "list")).tasks]).toEqual([[], []])
  expect(hub.hasEnded()).toBe(false)
})

test("MCP, A2A and lists of calls have the same size limit", async () => {
  const { tess } = await smallHub()
  for (const path of ["/mcp", "/a2a/ira", "/v1/calls"])
    expect(JSON.stringify((await tess.post(path, `[${many("{}")}]`)).body), path).toContain(SIZE)
})

test("a body that doesn't say how long it is, and never ends, is refused", async () => {
  const { url, tess } = await smallHub()
  const body = new ReadableStream({ pull: (stream) => stream.enqueue(Buffer.alloc(64 * 1024, " ")) })
  const headers = { authorization: `Bearer ${tess.token}` }
  expect((await fetch(`${url}/v1/messages`, { method: "POST", headers, body, duplex: "half" })).status).toBe(413)
})

test("input to the command that never ends is refused", async () => {
  const repo = newRepository()
  for (const args of ["tess --file -", "--envelope -"]) {
    const { status, stderr } = await repo.shell(`yes | earshot send ${args}`)
    expect([status, stderr]).toEqual([1, expect.stringContaining("past the limit")])
  }
})

test("what is just within the limits fits into the same heap, however it is written", async () => {
  const { tess } = await smallHub()
  for (const fields of [
    `"text":"${"\\u005b".repeat(MIB)}"`,
    `"data":[${many("{}", MIB - 10)}]`,
    `"data":[${many("\n    0", 3 * MIB - 30)}]`,
  ]) {
    const { status, body } = await tess.post("/v1/messages", `{"to":"ira",${fields}}`)
    expect([status, body.error]).toEqual([200, undefined])
  }
})

test("a mebibyte of accents on one letter is matched against rules, routed and indexed", async () => {
  const { post, human } = await startRoom("sqlite", "rules: [{ when: { contains: outage }, then: { tag: page } }]")
  const { id } = await post(`Outage a${"\u0301\u0316".repeat(MIB / 4 - 10)} in Zürich`)
  expect((await human.call("search", { words: "zurich" })).messages).toMatchObject([{ id, tags: ["page"] }])
})

test.for(["a stranger", "a member"])("forty large bodies at once from %s are all refused", SLOW, async (who) => {
  const { url, tess } = await smallHub()
  const [client, refusal] = who === "a member" ? [tess, 413] : [httpClient(url, "made-up"), 401]
  const body = `{"to":"ira","text":"語${"x".repeat(BODY)}"}`
  const answers = await Promise.all(Array.from({ length: 40 }, () => client.post("/v1/messages", body)))
  expect(answers.map(({ status }) => status)).toEqual(Array(40).fill(refusal))
})
