import { unescape as decodePercents } from "node:querystring"
import { Agent, type Dispatcher, fetch, Pool, ProxyAgent, type RequestInit, request } from "undici"
import { errorCode } from "../../core/errors.js"
import { causesOf, isProxyError, proxyError } from "../../core/http.js"
import { type HttpProxy, proxyFor } from "./proxy-for.js"

// Requests of a process that has a proxy. Import this file lazily, since undici is large.

/** With `NODE_USE_ENV_PROXY`, Node's own agent would send loopback through the proxy too. */
const direct = new Agent()
const agents = new Map<string, ProxyAgent>()

export async function fetchBehindProxy(url: URL, init: globalThis.RequestInit = {}): Promise<Response> {
  const proxy = proxyFor(url, process.env)
  // Node's types for `fetch` describe another release of undici.
  const send = (dispatcher: Dispatcher) => fetch(url, { ...(init as RequestInit), dispatcher })
  return (await (proxy ? through(proxy, send) : send(direct))) as unknown as Response
}

/** It has no time limit, since a call to a hub may wait for hours. */
export function requestThrough(
  proxy: HttpProxy,
  url: URL,
  options: Pick<Dispatcher.RequestOptions, "method" | "headers" | "body" | "signal">,
): Promise<Dispatcher.ResponseData> {
  return through(proxy, (dispatcher) => request(url, { ...options, dispatcher, headersTimeout: 0, bodyTimeout: 0 }))
}

async function through<Result>(proxy: HttpProxy, send: (dispatcher: Dispatcher) => Promise<Result>): Promise<Result> {
  try {
    return await send(agentFor(proxy))
  } catch (cause) {
    // Plain HTTP takes no tunnel, so its failures at the proxy arrive here. Only the proxy is ever connected to.
    for (const error of causesOf(cause)) {
      if (isProxyError(error)) throw error
      if (/^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E\w+UNREACH)$/.test(errorCode(error))) throw unreachable(proxy, error)
      if (error.message.includes("Proxy Authentication Required")) throw refused(proxy, 407)
    }
    throw cause
  }
}

function agentFor(proxy: HttpProxy): ProxyAgent {
  const key = `${proxy.variable} ${proxy.url}`
  const agent =
    agents.get(key) ??
    new ProxyAgent({
      uri: proxy.url.href,
      token: authorizationOf(proxy.url),
      // Most proxies tunnel only to port 443, and want plain HTTP in the open.
      proxyTunnel: false,
      clientFactory: (origin, options) => new Tunnels(origin, options, proxy),
    })
  agents.set(key, agent)
  return agent
}

/** undici would ignore a user with no password, which is how some proxies take a token. */
function authorizationOf({ username, password }: URL): string | undefined {
  return username ? `Basic ${Buffer.from(decodePercents(`${username}:${password}`)).toString("base64")}` : undefined
}

/** Opens tunnels, and says what went wrong. Left to itself, undici tries a proxy that hangs up again without end. */
class Tunnels extends Pool {
  constructor(
    origin: URL,
    options: Pool.Options,
    private readonly proxy: HttpProxy,
  ) {
    super(origin, options)
  }

  override async connect(options: Dispatcher.ConnectOptions): Promise<Dispatcher.ConnectData> {
    const tunnel = await super.connect(options).catch((cause: unknown) => {
      throw unreachable(this.proxy, cause)
    })
    if (tunnel.statusCode === 200) return tunnel
    tunnel.socket.on("error", () => {}).destroy()
    throw refused(this.proxy, tunnel.statusCode)
  }
}

function unreachable({ variable }: HttpProxy, cause: unknown): Error {
  const code = errorCode(cause)
  const what = code === "UND_ERR_SOCKET" ? "hung up" : `could not be reached${code && ` (${code})`}`
  return proxyError(`the proxy in $${variable} ${what}`)
}

function refused({ variable }: HttpProxy, status: number): Error {
  const what = [401, 407].includes(status) ? "refused its user and password, or wants them" : "would not connect to it"
  return proxyError(`the proxy in $${variable} ${what} (status ${status})`)
}
