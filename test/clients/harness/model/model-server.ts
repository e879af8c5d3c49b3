import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { createServer, type IncomingMessage, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import { text } from "node:stream/consumers"
import { asObject, type JsonObject } from "../json.js"
import { anthropicMessages } from "./anthropic-messages.js"
import { openAiError } from "./failures.js"
import { geminiContent } from "./gemini-content.js"
import { openAiChat } from "./openai-chat.js"
import { openAiResponses } from "./openai-responses.js"
import type { ModelRequest, Reply, Script } from "./script.js"
import type { Conversation, Dialect, HttpCall, Payload, Usage, WireApi } from "./wire-api.js"

const WIRE_APIS = [anthropicMessages, openAiResponses, openAiChat, geminiContent]

/** What the model gives as its summary when a client compacts. */
export const COMPACTION_SUMMARY = "A scripted summary of the conversation so far."

/** A model on loopback that does what its script says. */
export class ModelServer {
  /** The requests of the conversation itself, which are the ones the script sees. */
  readonly requests: ModelRequest[] = []
  readonly compactionRequests: ModelRequest[] = []
  /** Titles, routing and the like. */
  readonly sideRequests: ModelRequest[] = []
  usage: Usage = { inputTokens: 1000, outputTokens: 10 }
  private readonly failures: unknown[] = []
  private readonly server = createServer((incoming, response) => {
    this.serve(incoming, response).catch((error: unknown) => {
      this.failures.push(error)
      sendError(response, 400, `The script failed: ${error}`)
    })
  })

  private constructor(
    public script: Script,
    private readonly dialect?: Dialect,
  ) {}

  static async start(script: Script, dialect?: Dialect): Promise<ModelServer> {
    const model = new ModelServer(script, dialect)
    await once(model.server.listen(0, "127.0.0.1"), "listening")
    return model
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`
  }

  /** Throws what a script threw, so that a failed assertion inside one fails the test. */
  async close(): Promise<void> {
    this.server.close()
    this.server.closeAllConnections()
    await once(this.server, "close")
    if (this.failures.length > 0) throw this.failures[0]
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    // A client that is killed may hang up halfway through its request.
    const sent = await text(incoming).catch(() => undefined)
    if (sent === undefined) return
    const call = { path: new URL(incoming.url ?? "/", this.url).pathname, body: asObject(JSON.parse(sent || "{}")) }
    const api = WIRE_APIS.find((candidate) => candidate.isGeneration(call.path))
    if (!api) return this.serveOther(call, response)

    const reply = await this.replyTo(api, call.body)
    if ("failWithStatus" in reply) return sendError(response, reply.failWithStatus, "A scripted failure")
    if ("fail" in reply) {
      const { status, headers, json } = (api.encodeFailure ?? openAiError)(reply)
      return send(response, { json }, status, headers)
    }
    const output = "say" in reply ? reply.say : (this.dialect ?? api).toolCall(reply)
    send(response, api.encode({ id: randomUUID().replaceAll("-", ""), output, usage: this.usage }, call))
  }

  private serveOther({ path }: HttpCall, response: ServerResponse): void {
    const json = WIRE_APIS.map((api) => api.answerOther?.(path, this.usage)).find(Boolean)
    if (json) send(response, { json })
    else sendError(response, 404, `Nothing is served at ${path}`)
  }

  private async replyTo(api: WireApi, body: JsonObject): Promise<Reply> {
    const request = normalise(api.read(body), body)
    const dialect = this.dialect ?? api
    if (dialect.compactionPrompt.test(request.latest)) {
      this.compactionRequests.push(request)
      return { say: COMPACTION_SUMMARY }
    }
    if (request.tools.length === 0 || dialect.isSideRequest?.(request)) {
      this.sideRequests.push(request)
      return { say: "Scripted" }
    }
    this.requests.push(request)
    return this.script(request)
  }
}

function normalise({ system, messages, tools }: Conversation, body: JsonObject): ModelRequest {
  const texts = messages.map((message) => message.text)
  const lastReply = messages.findLastIndex((message) => message.fromModel)
  return {
    text: [system, ...texts].join("\n"),
    latest: texts.slice(lastReply + 1).join("\n"),
    tools,
    body,
    at: Date.now(),
  }
}

function send(response: ServerResponse, payload: Payload, status = 200, headers = {}): void {
  if ("json" in payload) {
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(payload.json))
  } else {
    response.writeHead(status, { "content-type": "text/event-stream" }).end(payload.events.map(formatEvent).join(""))
  }
}

function formatEvent(event: JsonObject | string): string {
  if (typeof event === "string") return `data: ${event}\n\n`
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`
}

function sendError(response: ServerResponse, status: number, message: string): void {
  send(response, { json: { type: "error", error: { type: "api_error", code: status, message } } }, status)
}
