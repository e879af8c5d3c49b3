import { describe, expect, inject, test } from "vitest"
import { operations } from "../../src/contract/operations.js"
import { onEachDatabase } from "../support/databases.js"
import { oneTeam, twoTeams, worthlessSecrets } from "./scene.js"
import { STORY } from "./story.js"

// Tests the routes that are not operations.

/** These hold nothing of any team. */
const OPEN = [
  ...["/healthz", "/readyz", "/metrics", "/openapi.json"],
  ...["/", "/needs/*", "/team/*", "/conversations/*", "/tasks/*", "/activity/*", "/page/files/:name"],
  // Only middleware.
  ...["/*", "/page/*"],
]

const rpc = (method, params) => ({ jsonrpc: "2.0", id: 1, method, params })
const tool = (name, args) => ["POST", "/mcp", rpc("tools/call", { name, arguments: args })]
const agent = (name, method, params) => ["POST", `/a2a/${name}/`, rpc(method, params)]

/** For each route, requests that aim at what a team has. */
const requestsAt = ({ question }) => ({
  "/v1/calls": [["POST", "/v1/calls", [{ operation: "show", input: { id: question.id } }]]],
  "/v1/events": [["GET", "/v1/events?after=0"]],
  "/v1/export": [["GET", "/v1/export"]],
  "/v1/info": [["GET", "/v1/info"]],
  "/v1/stop": [["POST", "/v1/stop"]],
  "/mcp": [
    tool("msg_history", { id: question.id }),
    tool("msg_history", {}),
    tool("msg_send", { replyTo: question.id, text: "No." }),
  ],
  "/a2a/*": [
    ["GET", "/a2a/shopkeepe/"],
    agent("human", "GetTask", { id: question.id }),
    agent("human", "CancelTask", { id: question.id }),
    agent("human", "SubscribeToTask", { id: question.id }),
    agent("human", "ListTasks", {}),
  ],
  "/page/call/:operation": [["POST", "/page/call/show", { id: question.id }]],
  "/page/sign-out": [["POST", "/page/sign-out"]],
})

/** Plays the story up to tess's open question to the human. */
async function withQuestion(team) {
  for (const step of STORY) if (!team.known.question) await team.play(step)
  return Object.values(requestsAt(team.known)).flat()
}

/** A response's text. The event stream never ends, so it is read up to an event that this causes. */
async function textOf(response, team) {
  if (!response.ok || !response.headers.get("content-type")?.includes("event-stream")) return response.text()
  const { id } = await team.human.send("ira", "The end.")
  let text = ""
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    text += chunk
    if (text.includes(id)) break
  }
  return text
}

test("every route is an operation, is tried here, or is known to be open", async () => {
  const { front } = await oneTeam("sqlite")
  const ofOperations = Object.values(operations).map(({ route }) => route.split(" ")[1])
  const known = [...ofOperations, ...Object.keys(requestsAt({ question: {} })), "/page/sign-in", ...OPEN]
  expect(front.app.routes.map(({ path }) => path).filter((path) => !known.includes(path))).toEqual([])
})

onEachDatabase((dialect) => {
  test("with no token, or one that is made up, revoked or expired, each is refused and changes nothing", async () => {
    const team = await oneTeam(dialect)
    const requests = await withQuestion(team)
    const secrets = await worthlessSecrets(team)
    const changes = await team.watchRows()
    for (const [what, secret] of Object.entries(secrets)) {
      for (const request of requests)
        expect.soft((await team.front.open(secret, ...request)).status, `${request[1]} with ${what}`).toBe(401)
    }
    for (const code of [...Object.values(secrets), team.secrets.human, team.secrets.page]) {
      const { headers } = await team.front.open(undefined, "GET", `/page/sign-in?code=${code}`)
      expect.soft([headers.get("location"), headers.get("set-cookie")]).toEqual(["/?link=spent", null])
    }
    expect([await changes(), team.front.stops]).toEqual([[], []])
  })

  test("another agent can't read, answer or withdraw a request by any of them, or stop the hub", async () => {
    const team = await oneTeam(dialect)
    const requests = await withQuestion(team)
    const answersTo = async (secret, some) => {
      let text = ""
      for (const request of some) text += await textOf(await team.front.open(secret, ...request), team)
      return text
    }
    expect(await answersTo(await team.tokenFor("ira"), requests)).not.toContain("Is the shop open?")
    expect([await team.human.requestState(team.known.question.id), team.front.stops]).toEqual(["open", []])

    for (const path of ["/v1/calls", "/mcp", "/a2a/human/"]) {
      const there = requests.filter((request) => request[1] === path)
      expect(await answersTo(team.secrets.tess, there), `the asker at ${path}`).toContain("Is the shop open?")
    }
  })
})

describe.skipIf(!inject("postgres"))("two teams on one PostgreSQL", () => {
  test("a human of one learns nothing of the other by any route, changes nothing there, and can't stop the hub", async () => {
    const { shop, bank } = await twoTeams()
    await withQuestion(bank)
    const requests = await withQuestion(shop)
    const changes = await shop.watchRows()
    const { events } = await shop.human.call("audit", { limit: 1000 })
    const ofTheShop = new RegExp(["shopkeeper", "the shop", ...events.map(({ hash }) => hash)].join("|"))
    let all = ""
    for (const request of requests) {
      const secret = request[1].startsWith("/page") ? bank.secrets.page : bank.secrets.human
      const text = await textOf(await bank.front.open(secret, ...request), bank)
      expect.soft(text, request[1]).not.toMatch(ofTheShop)
      all += text
    }
    expect([await changes(), shop.front.stops]).toEqual([[], []])
    for (const own of ["bankkeeper", "Is the bank open?"]) expect(all).toContain(own)
  })
})
