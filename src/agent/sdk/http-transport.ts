import http from "node:http"
import https from "node:https"
import { type Endpoint, type HttpRequest, headersFor, type Transport } from "../../contract/transport.js"

// TCP keep-alive notices a hub that has vanished while a call is blocked on it.
const KEEP_ALIVE = { keepAlive: true, keepAliveMsecs: 15_000 }
const agents = { http: new http.Agent(KEEP_ALIVE), https: new https.Agent(KEEP_ALIVE) }

/** Keeps connections open between calls. An idle one doesn't keep the process alive. */
export const httpTransport: Transport = async (endpoint, request) => {
  const incoming = await startRequest(endpoint, request)
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = []
    incoming.on("data", (chunk: Buffer) => chunks.push(chunk))
    incoming.on("error", reject)
    incoming.on("end", () =>
      resolve({ status: incoming.statusCode ?? 0, headers: incoming.headers, body: Buffer.concat(chunks).toString() }),
    )
  })
}

/** Resolves when the response's headers have arrived. */
export function startRequest(endpoint: Endpoint, request: HttpRequest): Promise<http.IncomingMessage> {
  return new Promise((resolve, reject) => {
    const url = new URL(endpoint.url.replace(/\/+$/, "") + request.path)
    const [client, agent] = url.protocol === "https:" ? [https, agents.https] : [http, agents.http]
    const { method, signal, body } = request
    const options = { method, signal, agent, socketPath: endpoint.socket, headers: headersFor(endpoint, request) }
    client.request(url, options, resolve).on("error", reject).end(body)
  })
}
