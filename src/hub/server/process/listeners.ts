import { chmodSync, rmSync } from "node:fs"
import { createServer, type RequestListener, type Server } from "node:http"
import type { AddressInfo, ListenOptions } from "node:net"
import { SECOND } from "../../../core/duration.js"
import { EarshotError, errorCode, errorMessage } from "../../../core/errors.js"

const LONGEST_GOODBYE = SECOND

export interface Listeners {
  url: string
  port: number
  close(): Promise<void>
}

interface Addresses {
  /** For the local user, if the hub has a team of its own. */
  socket: string | undefined
  host: string
  /** Must be this one. */
  port: number | undefined
  /** Is tried first if no port is given. */
  lastPort: number
}

export async function listen(handle: RequestListener, { socket, host, port, lastPort }: Addresses): Promise<Listeners> {
  const open = (options: ListenOptions) =>
    new Promise<Server>((resolve, reject) => {
      // The probes find a client that has vanished while it was waiting.
      const server = createServer(
        { keepAlive: true, keepAliveInitialDelay: 15 * SECOND, keepAliveTimeout: 65 * SECOND },
        handle,
      )
      server.once("error", reject).listen({ ...options, backlog: 4096 }, () => resolve(server))
    })

  const network = await open({ host, port: port ?? lastPort })
    .catch((cause: unknown) => (port === undefined && lastPort ? open({ host, port: 0 }) : Promise.reject(cause)))
    .catch((cause: unknown) => {
      const why = errorCode(cause) === "EADDRINUSE" ? "another program has that port" : errorMessage(cause)
      throw new EarshotError(
        "conflict",
        `the hub can't listen on ${host}:${port ?? 0}: ${why}.`,
        "Choose another --host or --port.",
      )
    })
  const isFile = socket && process.platform !== "win32"
  if (isFile) rmSync(socket, { force: true })
  const local = socket ? [await open({ path: socket })] : []
  if (isFile) chmodSync(socket, 0o600)

  const bound = (network.address() as AddressInfo).port
  const reachableAt = { "0.0.0.0": "127.0.0.1", "::": "[::1]" }[host] ?? (host.includes(":") ? `[${host}]` : host)
  return {
    url: `http://${reachableAt}:${bound}`,
    port: bound,
    close: async () => void (await Promise.all([network, ...local].map(closeGently))),
  }
}

/** Gives answers that are on their way a moment to get out. */
function closeGently(server: Server): Promise<void> {
  return new Promise((resolve) => {
    const sweep = setInterval(() => server.closeIdleConnections(), 10)
    const deadline = setTimeout(() => server.closeAllConnections(), LONGEST_GOODBYE)
    server.close(() => {
      clearInterval(sweep)
      clearTimeout(deadline)
      resolve()
    })
  })
}
