import { EventEmitter, once } from "node:events"
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskState, TaskStatusUpdateEvent } from "@a2a-js/sdk"
import { RequestMalformedError, toJsonRpcError } from "@a2a-js/sdk/errors"
import {
  AgentEvent,
  DefaultRequestHandler,
  InMemoryTaskStore,
  JsonRpcTransportHandler,
  ServerCallContext,
  validateVersion,
} from "@a2a-js/sdk/server"
import { serve } from "@hono/node-server"
import { Hono } from "hono"
import { streamSSE } from "hono/streaming"
import { expect, onTestFinished } from "vitest"
import { hostedTeam, KEY, setVariables } from "./hosted.js"

const bearerIn = (request) => /^Bearer (.*)/.exec(request.header("authorization"))?.[1]

/**
 * A team whose member `lingo` is an agent on the official A2A server. `work` is given what the agent can do with each
 * message, and `check` may refuse one by throwing. A call whose `keyIn` is not the key gets a 401.
 */
export async function withA2aAgent(work, options = {}) {
  const { streaming = true, endpoint = "", schemes = {}, key = KEY, keyIn = bearerIn, guardsCard, check } = options
  const [received, cancelled, calls] = [[], [], new EventEmitter()]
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
    securitySchemes: schemes,
    securityRequirements: Object.keys(schemes).map((name) => ({ schemes: { [name]: {} } })),
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain"],
  })
  const executor = {
    async execute({ userMessage, taskId, contextId, task }, bus) {
      const ids = { taskId, contextId }
      received.push({ ...Message.toJSON(userMessage), ...ids })
      await work({ ...actionsOn(bus, ids, task), count: received.length, polled: () => once(calls, "GetTask") })
      bus.finished()
    },
    async cancelTask(taskId, bus) {
      cancelled.push(taskId)
      actionsOn(bus, { taskId, contextId: received[0].contextId }).end("CANCELED")
    },
  }
  let store = new InMemoryTaskStore()
  let handler = new DefaultRequestHandler(card, store, executor)
  let expiredContexts = []

  app.use(async (c, next) =>
    (c.req.method === "GET" && !guardsCard) || keyIn(c.req) === key ? next() : c.json({ error: "Who are you?" }, 401),
  )
  app.get("/agents/translator/.well-known/agent-card.json", (c) => c.json(AgentCard.toJSON(card)))
  app.post("/agents/translator", async (c) => {
    const body = await c.req.json()
    const failed = (cause) => ({ jsonrpc: "2.0", id: body.id, error: toJsonRpcError(cause) })
    const context = new ServerCallContext({ requestedVersion: c.req.header("a2a-version") })
    const { message } = body.params
    try {
      validateVersion(context.requestedVersion, card, "JSONRPC")
      if (message && !message.taskId && expiredContexts.includes(message.contextId))
        throw new RequestMalformedError("This context has expired.")
      if (message) check?.(message)
    } catch (cause) {
      return c.json(failed(cause))
    }
    const result = await new JsonRpcTransportHandler(handler).handle(body, context)
    calls.emit(body.method)
    if (!(Symbol.asyncIterator in result)) return c.json(result)
    return streamSSE(c, async (stream) => {
      try {
        for await (const event of result) await stream.writeSSE({ data: JSON.stringify(event) })
      } catch (cause) {
        await stream.writeSSE({ event: "error", data: JSON.stringify(failed(cause)) })
      }
    })
  })

  setVariables({ AGENT_KEY: key })
  const lingo = { run: { a2a: url, key: "AGENT_KEY", tries: 2 } }
  const team = await hostedTeam("sqlite", { members: { lingo, tess: {} } })
  return Object.assign(team, {
    received,
    cancelled,
    /** Waits until the hub has stored the id of the agent's nth task. */
    async untilItHasATask(count = 1) {
      await expect.poll(() => received).toHaveLength(count)
      const stored = async () => (await team.sql("select hosting from members"))[1].hosting
      await expect.poll(stored).toContain(received.at(-1).taskId)
    },
    /** As an agent that keeps its tasks in memory does when it restarts. */
    forget({ refusesOldContexts = false } = {}) {
      store = new InMemoryTaskStore()
      handler = new DefaultRequestHandler(card, store, executor)
      if (refusesOldContexts) expiredContexts = received.map(({ contextId }) => contextId)
    },
    /** As an agent does that waits only so long for an answer. */
    async endTask(id) {
      const context = new ServerCallContext({})
      await store.save({ ...(await store.load(id, context)), status: { state: TaskState.TASK_STATE_FAILED } }, context)
    },
  })
}

function actionsOn(bus, ids, task?) {
  const { taskId: id, contextId } = ids
  const says = (text, more) => ({ messageId: crypto.randomUUID(), role: "ROLE_AGENT", parts: [{ text }], ...more })
  return {
    say: (text) => bus.publish(AgentEvent.message(Message.fromJSON(says(text, { contextId })))),
    begin: () =>
      bus.publish(AgentEvent.task(task ?? Task.fromJSON({ id, contextId, status: { state: "TASK_STATE_WORKING" } }))),
    add(parts, append) {
      const artifact = { artifactId: "a", parts: [parts].flat() }
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ ...ids, append, artifact })))
    },
    end(state, text?) {
      const status = { state: `TASK_STATE_${state}`, message: text && says(text, ids) }
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ ...ids, status })))
    },
  }
}
