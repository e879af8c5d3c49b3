import { once } from "node:events"
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs"
import { createServer, type Socket } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"
import type { McpServer } from "@agentclientprotocol/sdk"
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio"
import type { Caller } from "../../../contract/operations.js"
import { randomSecret } from "../../../core/digest.js"
import { EarshotError } from "../../../core/errors.js"
import { nodePath } from "../../../core/node-path.js"
import { isWindows } from "../../../core/system/platform.js"
import { SERVER_NAME } from "../../../shared/clients/adapters/acp-quirks.js"
import { withLocalContext } from "../../../shared/local/local-context.js"
import { mcpServer } from "../../../shared/mcp/server.js"
import type { AcpTurn } from "../driver.js"
import { workingDirectory } from "../processes.js"
import { callerFor } from "../turn-caller.js"

// Every ACP agent can start an MCP server on standard input and output, and not all can reach one by address.
const RELAY = `const hub = require("net").connect(process.argv[1]); process.stdin.pipe(hub).pipe(process.stdout); hub.on("close", () => process.exit())`

/** Serves earshot's tools to one coding agent, from inside the hub, so that each call belongs to the turn under way. */
export class ToolBridge {
  /** Whether the agent has ever started the server. */
  isReached = false
  private readonly sockets = new Set<Socket>()
  private readonly listener = createServer((socket) => this.accept(socket))
  // A socket's path may be about 100 bytes long.
  private readonly folder = mkdtempSync(join(tmpdir().length < 60 ? tmpdir() : "/tmp", "earshot-tools-"))
  private readonly path = isWindows() ? String.raw`\\.\pipe\earshot-${randomSecret()}` : join(this.folder, "socket")
  private caller: Caller | null = null

  static async open(): Promise<ToolBridge> {
    const bridge = new ToolBridge()
    await once(bridge.listener.listen(bridge.path), "listening")
    return bridge
  }

  get server(): McpServer {
    return { name: SERVER_NAME, command: nodePath(), args: ["-e", RELAY, this.path], env: [] }
  }

  serve(turn: AcpTurn | null): void {
    if (turn) this.restore()
    this.caller =
      turn &&
      withLocalContext(callerFor(turn), { cwd: workingDirectory(turn), stateFolder: turn.dir, isConfined: true })
  }

  async close(): Promise<void> {
    for (const socket of this.sockets) socket.destroy()
    await new Promise((resolve) => this.listener.close(resolve))
    rmSync(this.folder, { recursive: true, force: true })
  }

  /** Listens again if the system has cleaned the temporary folder, since each new session starts the server anew. */
  private restore(): void {
    if (isWindows() || existsSync(this.path)) return
    this.listener.close()
    rmSync(this.folder, { recursive: true, force: true })
    mkdirSync(this.folder, { mode: 0o700 })
    this.listener.listen(this.path)
  }

  private accept(socket: Socket): void {
    this.isReached = true
    this.sockets.add(socket)
    socket.on("error", () => {}).on("close", () => this.sockets.delete(socket))
    const server = () =>
      mcpServer({
        callerFor: async () => {
          if (this.caller) return this.caller
          throw new EarshotError("conflict", "your turn is over.", "Mail will start the next.")
        },
        // Confirming only stops the renewals here. The turn holds the mail until it finishes.
        confirmWhenWritten: (_, leased) => void leased.confirm().catch(() => {}),
        isGreetedElsewhere: true,
      })
    serveStdio(server, { transport: new StdioServerTransport(socket, socket) })
  }
}
