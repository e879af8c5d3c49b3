import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js"
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js"
import { expect, onTestFinished } from "vitest"
import type { Folder } from "./cli.js"

const V2 = { Client, Stdio: StdioClientTransport, Http: StreamableHTTPClientTransport, options: {} }

export const MCP_CLIENTS = {
  v1: { Client: ClientV1, Stdio: StdioV1, Http: HttpV1, options: {} },
  v2: V2,
  "v2, negotiating": { ...V2, options: { versionNegotiation: { mode: "auto" } } },
}

/** An official MCP client that speaks as `name`. With `null`, over stdio, it is given no name. */
export async function mcpClient(folder: Folder, name: string | null, { library = "v2", over = "stdio" } = {}) {
  const { Client, Stdio, Http, options } = MCP_CLIENTS[library]
  const client = new Client({ name: "Test Editor", version: "1.0.0" }, options)
  onTestFinished(() => client.close())
  if (over === "stdio") {
    const [command, ...args] = [...folder.command, "mcp", ...(name ? ["--as", name] : [])]
    await client.connect(new Stdio({ command, args, cwd: folder.path, env: folder.env }))
  } else {
    const { url, token } = await folder.json("token", "create", name)
    await client.connect(
      new Http(new URL("/mcp", url), { requestInit: { headers: { authorization: `Bearer ${token}` } } }),
    )
  }

  const textOf = async (tool: string, args: object, shouldFail: boolean): Promise<string> => {
    const { content, isError = false } = await client.callTool({ name: tool, arguments: args })
    const text = content.map((part) => part.text).join("\n")
    expect(isError, `whether ${tool} ${JSON.stringify(args).slice(0, 200)} failed: ${text}`).toBe(shouldFail)
    return text
  }
  return {
    client,
    /** The text of a result, which must not be a failure. */
    call: (tool: string, args = {}) => textOf(tool, args, false),
    /** The text of a result, which must be a failure. */
    failure: (tool: string, args = {}) => textOf(tool, args, true),
  }
}
