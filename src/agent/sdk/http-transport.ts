import http from "node:http"
import https from "node:https"
import type { Readable } from "node:stream"
import {
  type Endpoint,
  type HttpRequest,
  type HttpResponse,
  headersFor,
  type Transport,
} from "../../contract/transport.js"
import { proxyFor } from "../../shared/proxy/proxy-for.js"

// TCP keep-alive notices a hub that has vanished while a call is blocked on it.
const KEEP_ALIVE = { keepAlive: true, keepAliveMsecs: 15_000 }
const agents = { http: new http.Agent(KEEP_ALIVE), https: new https.Agent(KEEP_ALIVE) }

/** Keeps connections open between calls. An idle one doesn't keep the process alive. */
export const httpTransport: Transport = async (endpoint, request) => {
  const { status, headers, body } = await startRequest(endpoint, request)
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = []
    body.on("data", (chunk: Buffer) => chunks.push(chunk))
    body.on("error", reject)
    body.on("end", () => resolve({ status, headers, body: Buffer.concat(chunks).toString() }))
  })
}

type StreamedResponse = Omit<HttpResponse, "body"> & { body: Readable }

/** Resolves when the response's headers have arrived. */
export async function startRequest(endpoint: Endpoint, request: HttpRequest): Promise<StreamedResponse> {
  const url = new URL(endpoint.url.replace(/\/+$/, "") + request.path)
  const { method, signal, body } = request
  const options = { method, signal, headers: headersFor(endpoint, request) }
  const proxy = endpoint.socket ? null : proxyFor(url, process.env)
  if (proxy) {
    const { requestThrough } = await import("../../shared/proxy/proxy-client.js")
    const response = await requestThrough(proxy, url, { ...options, body })
    return { status: response.statusCode, headers: response.headers, body: response.body }
  }
  const [client, agent] = url.protocol === "https:" ? [https, agents.https] : [http, agents.http]
  return new Promise((resolve, reject) => {
    const onResponse = (incoming: http.IncomingMessage) =>
      resolve({ status: incoming.statusCode ?? 0, headers: incoming.headers, body: incoming })
    client
      .request(url, { ...options, agent, socketPath: endpoint.socket }, onResponse)
      .on("error", reject)
      .end(body)
  })
}
