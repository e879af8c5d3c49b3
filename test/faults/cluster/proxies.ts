import { once } from "node:events"
import { type AddressInfo, connect, createServer, type NetConnectOpts, type Socket } from "node:net"

/** Forwards connections to `target`. A subclass decides what happens to the replies. */
abstract class TcpProxy {
  private readonly sockets = new Set<Socket>()
  protected readonly server = createServer({ noDelay: true }, (client) => this.accept(client))

  constructor(private readonly target: NetConnectOpts) {}

  protected abstract forwardReplies(server: Socket, client: Socket): void

  private accept(client: Socket): void {
    const server = connect({ ...this.target, noDelay: true })
    for (const socket of [client, server]) {
      this.sockets.add(socket)
      socket.on("error", () => {}).on("close", () => this.sockets.delete(socket))
    }
    client.on("close", () => server.destroy()).pipe(server)
    server.on("close", () => client.end())
    this.forwardReplies(server, client)
  }

  close(): void {
    this.server.close()
    for (const socket of this.sockets) socket.destroy()
  }
}

/** A proxy between the clients and one hub. */
export class HubProxy extends TcpProxy {
  url = ""
  /** Called at the start of each reply. Returns how many bytes to pass before disconnecting, or null to pass all. */
  truncateReply: (reply: Buffer) => number | null = () => null

  async listen(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening")
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`
    return this
  }

  protected forwardReplies(server: Socket, client: Socket): void {
    let isCall = false
    client.on("data", (chunk) => {
      isCall ||= chunk.toString("latin1", 0, 5) === "POST "
    })
    server.on("data", (chunk) => {
      const kept = isCall ? this.truncateReply(chunk) : null
      isCall = false
      client.write(kept === null ? chunk : chunk.subarray(0, kept))
      if (kept !== null) server.destroy()
    })
  }
}

// Each PostgreSQL protocol message is a type byte, followed by a 4-byte length that includes itself.
const [NOTIFICATION, BACKEND_KEY, COMMAND_COMPLETE] = Buffer.from("AKC")
const HEADER = 5

/** A proxy between one hub and PostgreSQL. */
export class PostgresProxy extends TcpProxy {
  /** The process ids of the backends that serve this hub's connections. */
  readonly backends = new Set<number>()
  shouldDropNotification: () => boolean = () => false
  /** Called at the reply to each command of a writing transaction, such as "INSERT" or "COMMIT". */
  shouldDisconnectAt: (command: string) => boolean = () => false
  /** Called when an insert has completed, before the hub gets the reply. The hub then holds a team's lock. */
  onInsert: () => void = () => {}

  async listen(path: string): Promise<this> {
    await once(this.server.listen(path), "listening")
    return this
  }

  protected forwardReplies(server: Socket, client: Socket): void {
    let buffered: Buffer = Buffer.alloc(0)
    let hasWritten = false
    server.on("data", (chunk) => {
      buffered = buffered.length > 0 ? Buffer.concat([buffered, chunk]) : chunk
      let [from, at] = [0, 0]
      while (at + HEADER <= buffered.length) {
        const end = at + 1 + buffered.readInt32BE(at + 1)
        if (end > buffered.length) break
        const type = buffered[at]
        if (type === BACKEND_KEY) {
          const pid = buffered.readInt32BE(at + HEADER)
          this.backends.add(pid)
          server.on("close", () => this.backends.delete(pid))
        } else if (type === NOTIFICATION && this.shouldDropNotification()) {
          client.write(buffered.subarray(from, at))
          from = end
        } else if (type === COMMAND_COMPLETE) {
          const command = buffered.toString("latin1", at + HEADER, at + HEADER + 6)
          hasWritten ||= command === "INSERT"
          if (command === "INSERT") this.onInsert()
          if (hasWritten && this.shouldDisconnectAt(command)) return void server.destroy()
          if (command === "COMMIT") hasWritten = false
        }
        at = end
      }
      if (at > from) client.write(buffered.subarray(from, at))
      buffered = buffered.subarray(at)
    })
  }
}
