import { once } from "node:events"
import { type AddressInfo, connect, createServer, type NetConnectOpts, type Socket } from "node:net"

/** Passes connections on. A subclass decides what becomes of the server's side of each. */
abstract class Relay {
  private readonly sockets = new Set<Socket>()
  protected readonly server = createServer({ noDelay: true }, (client) => this.accept(client))

  constructor(private readonly target: NetConnectOpts) {}

  protected abstract passReplies(server: Socket, client: Socket): void

  private accept(client: Socket): void {
    const server = connect({ ...this.target, noDelay: true })
    for (const socket of [client, server]) {
      this.sockets.add(socket)
      socket.on("error", () => {}).on("close", () => this.sockets.delete(socket))
    }
    client.on("close", () => server.destroy()).pipe(server)
    server.on("close", () => client.end())
    this.passReplies(server, client)
  }

  close(): void {
    this.server.close()
    for (const socket of this.sockets) socket.destroy()
  }
}

/** Between the clients and one hub. */
export class HubProxy extends Relay {
  url = ""
  /** Asked at the start of each reply: how many of its bytes get through before the connection is cut, or null for all. */
  cut: (reply: Buffer) => number | null = () => null

  async listen(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening")
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`
    return this
  }

  protected passReplies(server: Socket, client: Socket): void {
    let isCall = false
    client.on("data", (chunk) => {
      isCall ||= chunk.toString("latin1", 0, 5) === "POST "
    })
    server.on("data", (chunk) => {
      const kept = isCall ? this.cut(chunk) : null
      isCall = false
      client.write(kept === null ? chunk : chunk.subarray(0, kept))
      if (kept !== null) server.destroy()
    })
  }
}

// Each message from PostgreSQL is a letter, and then a length that counts itself.
const [NOTIFICATION, BACKEND_KEY, COMMAND_COMPLETE] = Buffer.from("AKC")
const HEADER = 5

/** Between one hub and PostgreSQL. */
export class PostgresProxy extends Relay {
  /** The process ids of the server's ends of this hub's connections. */
  readonly backends = new Set<number>()
  dropsNotification: () => boolean = () => false
  /** Asked at the reply to each command of a transaction that writes, such as "INSERT" or "COMMIT". */
  cutsAt: (command: string) => boolean = () => false
  /** Called when a transaction has written, before the hub hears of that. The hub then holds a team's lock. */
  onInsert: () => void = () => {}

  async listen(path: string): Promise<this> {
    await once(this.server.listen(path), "listening")
    return this
  }

  protected passReplies(server: Socket, client: Socket): void {
    let unread: Buffer = Buffer.alloc(0)
    let hasWritten = false
    server.on("data", (chunk) => {
      unread = unread.length > 0 ? Buffer.concat([unread, chunk]) : chunk
      let [from, at] = [0, 0]
      while (at + HEADER <= unread.length) {
        const end = at + 1 + unread.readInt32BE(at + 1)
        if (end > unread.length) break
        const type = unread[at]
        if (type === BACKEND_KEY) {
          const pid = unread.readInt32BE(at + HEADER)
          this.backends.add(pid)
          server.on("close", () => this.backends.delete(pid))
        } else if (type === NOTIFICATION && this.dropsNotification()) {
          client.write(unread.subarray(from, at))
          from = end
        } else if (type === COMMAND_COMPLETE) {
          const command = unread.toString("latin1", at + HEADER, at + HEADER + 6)
          hasWritten ||= command === "INSERT"
          if (command === "INSERT") this.onInsert()
          if (hasWritten && this.cutsAt(command)) return void server.destroy()
          if (command === "COMMIT") hasWritten = false
        }
        at = end
      }
      if (at > from) client.write(unread.subarray(from, at))
      unread = unread.subarray(at)
    })
  }
}
