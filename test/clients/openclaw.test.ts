import { join } from "node:path"
import { afterAll, beforeAll, beforeEach, expect, onTestFailed, test } from "vitest"
import { example, parseCommands } from "../docs/pages.js"
import { httpClient } from "../support/http.js"
import { killAndWait } from "../support/processes.js"
import { writeText } from "./harness/files.js"
import { heldReply } from "./harness/fixtures.js"
import { InstalledEarshot } from "./harness/installed-earshot.js"
import { ModelServer } from "./harness/model/model-server.js"
import { inOrder } from "./harness/model/script.js"
import { OpenClaw } from "./harness/openclaw.js"
import { Sandbox } from "./harness/sandbox.js"
import { waitFor } from "./harness/wait.js"

// The gateway is slow to start, so these tests share one, and run in order.

const SETTINGS = `members:
  tess: { role: tester, profile: Writes and runs tests. }
  ira: { role: operations, profile: Deploys and watches the servers. }
timing: { lease: 6s }
`
const CHANNEL = { channel: "earshot" }
const ADD = ["channels", "add", "--channel", "earshot"]

type Member = ReturnType<typeof httpClient>

let sandbox: Sandbox
let model: ModelServer
let openclaw: OpenClaw
let url: string
let human: Member
let tess: Member
let ira: Member

async function earshot(...args) {
  const { status, stdout, stderr } = await sandbox.run(["earshot", ...args, "--json"])
  expect(status, stdout + stderr).toBe(0)
  return JSON.parse(stdout)
}

async function send(member, envelope) {
  const { status, body } = await member.post("/v1/messages", envelope)
  expect(status, JSON.stringify(body)).toBe(200)
  return body.id
}

const ask = (member, text) => send(member, { to: "claw", kind: "request", text })
const show = async (id) => (await human.get(`/v1/messages/${id}`)).body
const stateOf = async (id) => (await show(id)).deliveries.find(({ to }) => to === "claw").state
const claw = async () => (await human.get("/v1/status")).body.members.find(({ name }) => name === "claw")
const untilIdle = () =>
  waitFor(
    "claw to be idle with no mail",
    async () => {
      const { state, unread } = await claw()
      return state === "idle" && unread === 0
    },
    { evidence: async () => JSON.stringify(await claw()) },
  )

/** What claw has sent since the message `id`, oldest first, once it has nothing left to do. */
async function saidSince(id) {
  await untilIdle()
  const { messages } = (await human.get("/v1/history")).body
  const since = messages.slice(0, messages.map((message) => message.id).indexOf(id))
  return since.filter(({ from }) => from === "claw").reverse()
}

beforeAll(async () => {
  sandbox = await Sandbox.create()
  model = await ModelServer.start(inOrder())
  new InstalledEarshot(sandbox)
  writeText(join(sandbox.repo, "earshot.yaml"), SETTINGS)
  const clientOf = async (name) => httpClient(url, (await earshot("token", "create", name)).token)
  url = (await earshot("info")).url
  ;[human, tess, ira] = await Promise.all(["human", "tess", "ira"].map(clientOf))

  openclaw = OpenClaw.setUp(sandbox, model)
  const { invitation } = await earshot("invite", "claw", "--profile", "Knows the weather and the forecast.")
  const [[, ...install], [, ...add]] = parseCommands(
    example("openclaw plugins")
      .replace("$(npm root -g)/earshot", join(sandbox.root, "package"))
      .replace("STRING", invitation),
  )
  await openclaw.succeed(...install)
  expect(await openclaw.succeed(...add)).toContain(`Joined the team at ${url} as claw.`)
  await openclaw.start()
}, 400_000)

beforeEach(() => {
  model.requests.length = 0
  const from = openclaw.log.length
  onTestFailed(() => console.error(openclaw.log.slice(from)))
})

afterAll(async () => {
  await sandbox?.dispose()
  await model?.close()
})

test("a request is answered, with the quiet mail riding along, and is confirmed only after the turn", async () => {
  const turn = heldReply()
  model.script = inOrder(turn.step)
  const quiet = await send(ira, { to: "claw", kind: "inform", text: "The roof is open." })
  const id = await ask(tess, "/reset\nWill it rain?")
  await waitFor("the turn", () => model.requests.length > 0)
  // Those are for the gateway's owner.
  expect(model.requests[0].tools.filter((tool) => ["cron", "gateway"].includes(tool))).toEqual([])
  expect(model.requests[0].latest).toContain("| The roof is open.")
  expect(model.requests[0].latest).toMatch(/request from tess to claw.*\n\| \/reset\n\| Will it rain\?/)
  expect([await stateOf(quiet), await stateOf(id)]).toEqual(["delivered", "delivered"])

  turn.release({ say: "From noon on." })
  expect(await saidSince(id)).toMatchObject([{ to: ["tess"], replyTo: id, text: "From noon on." }])
  expect([await stateOf(quiet), (await show(id)).request.state]).toEqual(["read", "answered"])
  expect(model.requests).toHaveLength(1)
})

test("a post comes with the router's note, in a session of its own, and is answered in its room", async () => {
  model.script = inOrder({ say: "Sunny all week." })
  const id = await send(human, { to: "general", text: "What is the weather forecast?" })
  expect(await saidSince(id)).toMatchObject([{ room: "general", replyTo: id, text: "Sunny all week." }])
  expect(model.requests[0].latest).toMatch(/\(You answer this: .*profile\.\)/)
  expect(model.requests[0].text).not.toContain("Will it rain?")
})

test("the message tool sends to a member and to a room, and is told of a wrong name", async () => {
  const message = (target, text) => ({ tool: "message", args: { action: "send", target, message: text } })
  model.script = inOrder(
    message("ira", "Close the roof."),
    message("#general", "A storm is coming."),
    message("tses", "Hello?"),
    { say: "I have warned them." },
  )
  const id = await ask(tess, "Warn the others.")
  expect(await saidSince(id)).toMatchObject([
    { to: ["ira"], text: "Close the roof.", replyTo: null },
    { room: "general", text: "A storm is coming.", replyTo: null },
    { to: ["tess"], text: "I have warned them.", replyTo: id },
  ])
  expect(model.requests[3].latest).toContain("Did you mean tess?")
})

test("an answer that is given with the message tool is the answer", async () => {
  model.script = inOrder({ tool: "message", args: { action: "send", message: "Twelve degrees." } }, { say: "NO_REPLY" })
  const id = await ask(tess, "How warm is it?")
  expect(await saidSince(id)).toMatchObject([{ text: "Twelve degrees.", replyTo: id }])
  expect((await show(id)).request.state).toBe("answered")
})

test("two tools post to coordination and read it", async () => {
  await send(ira, { to: "coordination", kind: "inform", text: `The servers move on Friday.${" Really.".repeat(900)}!` })
  const post = (kind, text, to = "") => ({ tool: "earshot_post", args: { kind, text, to } })
  model.script = inOrder(
    { tool: "earshot_read", args: {} },
    ({ latest }) => ({ tool: "earshot_read", args: JSON.parse(/earshot_read (\{.*\})/.exec(latest)[1]) }),
    post("question", "Who deploys the servers?"),
    post("inform", "It will be dry."),
    post("flag", "The tests need a server."),
    post("propose", "Move on Thursday.", "tess"),
    { say: "I have told them." },
  )
  const id = await ask(human, "Catch up.")
  const said = await saidSince(id)
  expect(said.slice(0, 4).map(({ room, kind }) => [room, kind])).toEqual(
    ["request", "heads_up", "flag", "proposal"].map((kind) => ["coordination", kind]),
  )
  expect(model.requests[1].latest).toContain("| The servers move on Friday.")
  expect(model.requests[2].latest).toContain("Really.!")
  expect(model.requests[3].latest).toContain("queued for ira")
  expect(model.requests[6].latest).toContain("queued for tess")

  // The answers to its question and its proposal wake it in the human's session, to finish what the human asked.
  expect(said[4]).toMatchObject({ kind: "status_update", replyTo: id, text: "I have told them." })
  model.script = inOrder({ say: "Ira deploys them." }, { say: "Ira deploys, and we move on Thursday." })
  expect(await saidSince(await send(ira, { replyTo: said[0].id, text: "I do, every Friday." }))).toMatchObject([
    { to: ["human"], kind: "status_update", replyTo: id },
  ])
  const approval = await send(tess, { replyTo: said[3].id, kind: "approval", text: "Thursday it is." })
  expect(await saidSince(approval)).toMatchObject([{ to: ["human"], kind: "response", replyTo: id }])
  expect(model.requests.at(-1).text).toContain("Catch up.")
})

test("its reply to another agent's answer goes nowhere, so two agents can't keep each other awake", async () => {
  model.script = inOrder({ say: "Clear skies." }, { say: "Glad to hear that it helps. Anything else?" })
  const [answer] = await saidSince(await ask(ira, "What about tonight?"))
  expect(await saidSince(await send(ira, { replyTo: answer.id, text: "Then the roof stays open." }))).toEqual([])
  expect(model.requests).toHaveLength(2)
})

test.for(["NO_REPLY", ""])("a turn that needs no answer may end with %j", async (say) => {
  model.script = inOrder({ say: "Cloudy." })
  const [answer] = await saidSince(await ask(ira, "And tomorrow?"))
  model.script = () => ({ say })
  const id = await send(ira, { replyTo: answer.id, text: "Then the roof stays shut." })
  const outcomes = async () =>
    (await human.get(`/v1/audit?message=${id}`)).body.events.flatMap(({ data }) => data.outcome ?? [])
  await waitFor("the turn to end", async () => (await outcomes()).length > 0)
  expect(await outcomes()).toEqual(["done"])
})

test("a question that would block the turn becomes its reply", async () => {
  const options = [{ label: "Today" }, { label: "Tomorrow" }]
  const questions = [{ id: "day", header: "Day", question: "Which day?", options }]
  model.script = inOrder({ tool: "ask_user", args: { questions, timeoutSeconds: 30 } }, { say: "None tomorrow." })
  const id = await ask(human, "Will it hail?")
  const [question] = await saidSince(id)
  expect(question).toMatchObject({ kind: "response", replyTo: id, text: expect.stringContaining("Which day?") })
  expect(model.requests).toHaveLength(1)
  const choice = await send(human, { replyTo: question.id, text: "Tomorrow" })
  expect(await saidSince(choice)).toMatchObject([{ replyTo: choice, text: "None tomorrow." }])
})

test("a turn that fails confirms nothing, and the message gets another", async () => {
  model.script = () => ({ failWithStatus: 400 })
  const id = await ask(ira, "Will it snow?")
  await waitFor("the turn to fail", async () =>
    (await human.get(`/v1/audit?message=${id}`)).body.events.some(
      ({ data }) => data.cause === "its agent ended with an error",
    ),
  )
  expect((await show(id)).request.state).toBe("open")
  model.script = inOrder({ say: "Not this week." })
  expect(await saidSince(id)).toMatchObject([{ kind: "response", text: "Not this week." }])
})

test("a request that is only acknowledged gets another turn, whose answer arrives", async () => {
  model.script = inOrder({ say: "On it." }, { say: "No thunder today." })
  const id = await ask(ira, "Will it thunder?")
  expect(await saidSince(id)).toMatchObject([{ kind: "response", text: "No thunder today." }])
  expect((await show(id)).request.state).toBe("answered")
})

test("a stop in mid-turn gives the message back before it returns", async () => {
  model.script = inOrder(heldReply().step, { say: "A light breeze." })
  const id = await ask(tess, "Is it windy?")
  await waitFor("the turn", () => model.requests.length > 0)
  await openclaw.call("channels.stop", CHANNEL)
  expect(await stateOf(id)).toBe("queued")
  await openclaw.call("channels.start", CHANNEL)
  expect(await saidSince(id)).toMatchObject([{ replyTo: id, text: "A light breeze." }])
})

test("after five restarts of the channel, one message gets one reply", async () => {
  for (let restart = 0; restart < 5; restart++) {
    await openclaw.call("channels.stop", CHANNEL)
    expect((await claw()).state).not.toBe("idle")
    await openclaw.call("channels.start", CHANNEL)
    await untilIdle()
  }
  model.script = inOrder({ say: "Still here." })
  const id = await ask(tess, "Are you there?")
  expect(await saidSince(id)).toMatchObject([{ replyTo: id, text: "Still here." }])
  expect(model.requests).toHaveLength(1)
  expect((await show(id)).deliveries).toMatchObject([{ attempts: 1 }])
})

test("an answer outlasts kill -9 of the hub in mid-turn, and an outage longer than the lease", async () => {
  const turn = heldReply()
  model.script = inOrder(turn.step)
  const id = await ask(tess, "Is it foggy?")
  await waitFor("the turn", () => model.requests.length > 0)
  await killAndWait((await earshot("info")).pid)
  turn.release({ say: "Only by the river." })
  await waitFor("the first call's retries to end", () => openclaw.log.includes("an answer waits for the hub"))
  await earshot("info")
  expect(await saidSince(id)).toMatchObject([{ replyTo: id, text: "Only by the river." }])
  expect(model.requests).toHaveLength(1)
})

test("a second account joins by address and token, turns strangers away, and stops when it is revoked", async () => {
  const add = (token) => openclaw.run(...ADD, "--account", "second", "--url", url, "--token", token)
  expect(await add("es_wrong")).toMatchObject({ status: 1, output: expect.stringContaining("token") })
  await earshot("join", "shy")
  expect(await add((await earshot("token", "create", "shy")).token)).toMatchObject({ status: 0 })
  await waitFor("the account to start", () => openclaw.log.includes("listening as shy"))
  const from = openclaw.log.length
  await openclaw.succeed("config", "set", "channels.earshot.accounts.second.allowFrom", '["@Tess"]')
  await waitFor("the account to start again", () => openclaw.log.includes("listening as shy", from))

  model.script = inOrder({ tool: "earshot_post", args: { kind: "inform", text: "I am new." } }, { say: "Hello, tess." })
  const answerTo = async (member) => {
    const id = await send(member, { to: "shy", kind: "request", text: "Hello?" })
    return (await member.post(`/v1/messages/${id}/answer`, { wait: "90s" })).body
  }
  await send(ira, { to: "shy", kind: "inform", text: "Let me in." })
  expect(await answerTo(tess)).toMatchObject({ from: "shy", text: "Hello, tess." })
  expect(await answerTo(ira)).toMatchObject({ from: "shy", kind: "rejection" })
  expect(model.requests).toHaveLength(2)
  expect(model.requests[0].text).not.toContain("Let me in.")
  expect((await human.get("/v1/history?member=coordination")).body.messages[0].from).toBe("shy")

  await earshot("token", "revoke", "shy")
  await waitFor("the account to stop", () => openclaw.log.includes("auto-restart skipped"))
  const accounts = (await openclaw.call("channels.status", {})).channelAccounts.earshot
  expect(accounts).toMatchObject([
    { accountId: "default", connected: true },
    { accountId: "second", connected: false, lastError: expect.stringContaining("token") },
  ])
})

test("after kill -9 of the gateway in mid-turn, the asker gets one answer and one wake", async () => {
  model.script = inOrder(heldReply().step)
  const id = await ask(ira, "Is there frost?")
  await waitFor("the turn", () => model.requests.length > 0)
  await openclaw.kill()
  // The gateway resumes the turn by itself, and is still in it when the hub hands the request over again.
  const resumed = heldReply()
  model.script = inOrder(resumed.step, { say: "None tonight." })
  await openclaw.start()
  await waitFor("the session to be found busy", () => openclaw.log.includes(`${id} waits`))
  resumed.release({ say: "I see none." })

  const said = await saidSince(id)
  expect(said.filter(({ kind }) => kind !== "status_update")).toMatchObject([{ replyTo: id, text: "None tonight." }])
  expect(model.requests).toHaveLength(3)
})
