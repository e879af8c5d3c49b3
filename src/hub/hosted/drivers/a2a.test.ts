import { once } from "node:events"
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk"
import {
  AgentEvent,
  DefaultRequestHandler,
  InMemoryTaskStore,
  JsonRpcTransportHandler,
  ServerCallContext,
} from "@a2a-js/sdk/server"
import { serve } from "@hono/node-server"
import { Hono } from "hono"
import { streamSSE } from "hono/streaming"
import { describe, expect, onTestFinished, test } from "vitest"
import { gitFolder } from "../../../../test/support/git-folder.js"
import { hostedTeam, KEY, listening, setVariables } from "../../../../test/support/hosted.js"
import { temporaryFolder } from "../../../../test/support/temporary-folder.js"

/** A team with an agent on the official server. `work` is given what the agent can do with each message. */
async function withA2aAgent(work, { streaming = true, endpoint = "" } = {}) {
  const [received, cancelled, keys] = [[], [], new Set()]
  const app = new Hono()
  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false })
  await once(server, "listening")
  onTestFinished(() => {
    server.closeAllConnections()
    server.close()
  })
  const url = `http://127.0.0.1:${server.address().port}/agents/translator`
  const card = AgentCard.fromJSON({
    name: "Translator",
    description: "Translates.",
    version: "1",
    supportedInterfaces: [{ url: endpoint || url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: { streaming },
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain"],
  })
  const agentSays = (text, more) => ({ messageId: crypto.randomUUID(), role: "ROLE_AGENT", parts: [{ text }], ...more })
  const setState = (bus, ids, state, text?) =>
    bus.publish(
      AgentEvent.statusUpdate(
        TaskStatusUpdateEvent.fromJSON({
          ...ids,
          status: { state: `TASK_STATE_${state}`, message: text && agentSays(text, ids) },
        }),
      ),
    )
  const executor = {
    async execute({ userMessage, taskId, contextId, task }, bus) {
      const ids = { taskId, contextId }
      received.push({ ...Message.toJSON(userMessage), ...ids })
      await work({
        count: received.length,
        say: (text) => bus.publish(AgentEvent.message(Message.fromJSON(agentSays(text, { contextId })))),
        begin: () =>
          bus.publish(
            AgentEvent.task(task ?? Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } })),
          ),
        add: (part, append) =>
          bus.publish(
            AgentEvent.artifactUpdate(
              TaskArtifactUpdateEvent.fromJSON({ ...ids, append, artifact: { artifactId: "a", parts: [part] } }),
            ),
          ),
        end: (state, text) => setState(bus, ids, state, text),
      })
      bus.finished()
    },
    async cancelTask(taskId, bus) {
      cancelled.push(taskId)
      setState(bus, { taskId, contextId: received[0].contextId }, "CANCELED")
    },
  }
  const transport = new JsonRpcTransportHandler(new DefaultRequestHandler(card, new InMemoryTaskStore(), executor))
  app.get("/agents/translator/.well-known/agent-card.json", (c) => c.json(AgentCard.toJSON(card)))
  app.post("/agents/translator", async (c) => {
    keys.add(c.req.header("authorization"))
    const result = await transport.handle(
      await c.req.json(),
      new ServerCallContext({ requestedVersion: c.req.header("a2a-version") }),
    )
    if (!(Symbol.asyncIterator in result)) return c.json(result)
    return streamSSE(c, async (stream) => {
      for await (const event of result) await stream.writeSSE({ data: JSON.stringify(event) })
    })
  })
  setVariables({ AGENT_KEY: KEY })
  const team = await hostedTeam("sqlite", { members: { lingo: { run: { a2a: url, key: "AGENT_KEY", tries: 2 } } } })
  const untilItHasATask = () =>
    expect.poll(async () => (await team.sql("select hosting from members"))[1].hosting).toContain('"task"')
  return Object.assign(team, { received, cancelled, keys, untilItHasATask })
}

describe.for([true, false])("with streaming %s", (streaming) => {
  test("an agent on the official server answers as a member", async () => {
    const team = await withA2aAgent(
      ({ begin, add, end }) => {
        begin()
        add({ text: "Guten " }, false)
        add({ text: "Tag" }, true)
        add({ data: { language: "de" } }, true)
        end("COMPLETED", "Finished")
      },
      { streaming },
    )
    const { id } = await team.human.request("lingo", "Good day", { data: { into: "de" } })
    expect(await team.answerTo(id)).toMatchObject({ from: "lingo", text: "Guten Tag", data: { language: "de" } })
    expect(team.received).toMatchObject([
      { parts: [{ text: "Good day" }, { data: { into: "de" } }], metadata: { earshot: { from: "human" } } },
    ])
    expect([...team.keys]).toEqual([`Bearer ${KEY}`])
  })

  test("a plain message is an answer too, and a thread keeps its context", async () => {
    const team = await withA2aAgent(({ say, count }) => say(`Answer ${count}`), { streaming })
    const first = await team.answerTo((await team.human.request("lingo", "One")).id)
    expect((await team.answerTo((await team.human.reply(first.id, "Two", { kind: "request" })).id)).text).toBe(
      "Answer 2",
    )
    await team.answerTo((await team.human.request("lingo", "Something else")).id)
    expect(team.received.map(({ contextId }) => contextId === team.received[0].contextId)).toEqual([true, true, false])
  })

  test("an agent's question comes back, and the reply goes on with the same task", async () => {
    const team = await withA2aAgent(
      ({ begin, end, count }) => {
        begin()
        end(...(count === 1 ? ["INPUT_REQUIRED", "Which language?"] : ["COMPLETED", "Bonjour"]))
      },
      { streaming },
    )
    const question = await team.answerTo((await team.human.request("lingo", "Good day")).id)
    await team.human.reply(question.id, "French")
    await team.turnsEnded(2)
    expect((await team.all()).map(({ text }) => text)).toEqual(["Good day", "Which language?", "French", "Bonjour"])
    expect(team.received[1].taskId).toBe(team.received[0].taskId)
  })

  test("a new hub follows the task that the last one began, and starts no second", async () => {
    let finish = () => {}
    const team = await withA2aAgent(
      async ({ begin, end }) => {
        begin()
        await new Promise((resolve) => (finish = resolve))
        end("COMPLETED", "At last")
      },
      { streaming },
    )
    const { id } = await team.human.request("lingo", "A long text")
    await team.untilItHasATask()
    await team.restart()
    finish()
    expect((await team.answerTo(id)).text).toBe("At last")
    expect([team.received.length, team.cancelled]).toEqual([1, []])
  })
})

test("a request that is withdrawn cancels its task", async () => {
  const team = await withA2aAgent(({ begin }) => new Promise(() => begin()))
  const { id } = await team.human.request("lingo", "Never mind")
  await team.untilItHasATask()
  await team.human.withdraw(id)
  await team.turnsEnded(1)
  expect(team.cancelled).toEqual([team.received[0].taskId])
})

test("a task that fails is tried anew, and one that is rejected is a rejection", async () => {
  const team = await withA2aAgent(({ begin, end, count }) => {
    begin()
    end(...(count === 1 ? ["FAILED", "Out of ink"] : ["REJECTED", "No Klingon"]))
  })
  const { id } = await team.human.request("lingo", "nuqneH")
  await team.turnsEnded(1)
  await team.clock.advance("2s")
  expect(await team.answerTo(id)).toMatchObject({ kind: "rejection", text: "No Klingon" })
})

test("a card can't send the mail or the key to another address", async () => {
  const elsewhere = await listening(() => ({}))
  const team = await withA2aAgent(() => {}, { endpoint: elsewhere.url })
  await team.human.request("lingo", "Secret plans")
  await team.turnsEnded(1)
  expect(elsewhere.requests).toEqual([])
  expect((await team.pending())[0].summary).toContain("its card names another host")
})

test("the files in an answer arrive byte for byte, with the member's key redacted", async () => {
  const picture = Buffer.from([0x89, 0x50, 0, 0xff, 0xfe])
  const file = (filename, bytes) => ({ filename, mediaType: "image/png", raw: bytes.toString("base64") })
  const team = await withA2aAgent(({ begin, add, end }) => {
    begin()
    add(file("plot.png", picture), false)
    add(file("key.png", Buffer.concat([picture, Buffer.from(KEY)])), true)
    end("COMPLETED")
  })
  const answer = await team.answerTo((await team.human.request("lingo", "Plot it")).id)
  const files = []
  for (const { id, kind } of [...(await team.human.read()), answer]) {
    const { path, content } = await team.human.call("snapshot", { id })
    files.push([kind, path, Buffer.from(content, "base64")])
  }
  expect(files).toEqual([
    ["status_update", "key.png", Buffer.concat([picture, Buffer.from("[$AGENT_KEY]")])],
    ["response", "plot.png", picture],
  ])
})

test("an agent on another machine is told a ref's repository, and not its folder", async () => {
  const team = await withA2aAgent(({ say }) => say("Fine"))
  const api = gitFolder(temporaryFolder()).at("api").init()
  api.commit("notes.md")
  await team.human.call("link", { path: api.path })
  await team.answerTo((await team.human.request("lingo", "Read it", { ref: `file:${api.path}/notes.md` })).id)
  expect(team.received[0].parts[0].text).toContain("Ref: file:notes.md (in api)")
  expect(JSON.stringify(team.received)).not.toContain(api.path)
})
