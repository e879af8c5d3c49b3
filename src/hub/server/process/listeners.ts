import { createServer, type RequestListener, type Server } from "node:http"
import type { AddressInfo, ListenOptions } from "node:net"
import { SECOND } from "../../../core/duration.js"
import { EarshotError, errorCode, errorMessage } from "../../../core/errors.js"

const CLOSE_GRACE = SECOND

interface Addresses {
  host: string
  /** The port that the user asked for. No other is tried. */
  port: number | undefined
  /** Without `port`, the last hub's port is tried first, and then any. */
  lastPort: number
}

export async function listen(handle: RequestListener, { host, port, lastPort }: Addresses) {
  const open = (options: ListenOptions) => openServer(handle, options)
  const network = await open({ host, port: port ?? lastPort })
    .catch((cause: unknown) => (port === undefined && lastPort ? open({ host, port: 0 }) : Promise.reject(cause)))
    .catch((cause: unknown) => {
      throw new EarshotError(
        "conflict",
        `the hub can't listen on ${host}:${port ?? 0}: ${whyNotListening(cause)}.`,
        "Choose another --host or --port.",
      )
    })

  const bound = portOf(network)
  const reachableAt = { "0.0.0.0": "127.0.0.1", "::": "::1" }[host] ?? host
  return {
    url: `http://${hostAndPort(reachableAt, bound)}`,
    port: bound,
    close: () => closeGracefully(network),
  }
}

export function openServer(handle: RequestListener, options: ListenOptions): Promise<Server> {
  return new Promise((resolve, reject) => {
    // TCP keep-alive finds a client that has vanished during a blocked call.
    const server = createServer(
      { keepAlive: true, keepAliveInitialDelay: 15 * SECOND, keepAliveTimeout: 65 * SECOND },
      handle,
    )
    server.once("error", reject).listen({ ...options, backlog: 4096 }, () => resolve(server))
  })
}

export function portOf(server: Server): number {
  return (server.address() as AddressInfo).port
}

export function hostAndPort(host: string, port: number): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`
}

export function whyNotListening(cause: unknown): string {
  const code = errorCode(cause)
  if (code === "EADDRINUSE") return "another program has that port"
  return code === "EADDRNOTAVAIL" ? "this machine doesn't have that address" : errorMessage(cause)
}

/** Gives responses that are under way a moment to finish. */
export async function closeGracefully(server: Server): Promise<void> {
  const sweep = setInterval(() => server.closeIdleConnections(), 10)
  const deadline = setTimeout(() => server.closeAllConnections(), CLOSE_GRACE)
  await new Promise((resolve) => server.close(resolve))
  clearInterval(sweep)
  clearTimeout(deadline)
}
