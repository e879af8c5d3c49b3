import {
  CLIENT_INFO_META_KEY,
  type JSONRPCMessage,
  type RequestId,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server"
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio"
import type { Caller } from "../../contract/operations.js"
import { orNull } from "../../core/errors.js"
import { isRecord } from "../../core/json.js"
import { HUMAN } from "../../core/names.js"
import type { ResolvedAdapter } from "../../shared/clients/defaults.js"
import { FIRST_MESSAGE_VARIABLE } from "../../shared/clients/first-message.js"
import { getAdapter } from "../../shared/clients/registry.js"
import { markToolsListed } from "../../shared/clients/tools-pending.js"
import { joinedFolder } from "../../shared/local/joined-folder.js"
import type { LeasedMessages } from "../../shared/local/leased-messages.js"
import { withLocalContext } from "../../shared/local/local-context.js"
import { locateTeam } from "../../shared/local/location.js"
import { type McpHost, mcpServer, orNullIfSlow } from "../../shared/mcp/server.js"
import { isClientsServer } from "../hooks/launched-by.js"
import { callerLocationOf } from "../sdk/caller-location.js"
import { joinAs } from "../sdk/connect.js"
import { type HubFinder, hubFinder } from "../sdk/hub-finder.js"
import { LocalAttachment } from "./local-attachment.js"
import { RemoteAttachment } from "./remote-attachment.js"

/** Confirms mail only when the result that carries it has left this process. */
class ConfirmingTransport extends StdioServerTransport {
  readonly unwritten = new Map<RequestId, LeasedMessages>()

  override async send(message: JSONRPCMessage): Promise<void> {
    const id = "method" in message ? undefined : message.id
    const leased = id === undefined ? undefined : this.unwritten.get(id)
    if (id === undefined || !leased) return super.send(message)
    this.unwritten.delete(id)
    await leased.confirmAfter(async () => {
      await super.send(message)
      // `send` resolves once the stream has buffered the message, so wait for the flush too.
      await new Promise<void>((resolve, reject) =>
        process.stdout.write("", (error) => (error ? reject(error) : resolve())),
      )
    })
  }
}

/** Serves until standard input closes. A problem with the team is reported in tool results, where the model sees it. */
export function serveMcp({ as, client }: { as: string | undefined; client: string | undefined }): void {
  const transport = new ConfirmingTransport()
  const adapter = client === undefined ? undefined : getAdapter(client)
  // Another program that has read a client's settings must not get that client's name and mail. It joins under its own.
  const isConnected = adapter && isClientsServer(adapter, process.env)
  const speaker = isConnected ? sessionSpeaker(adapter) : namedSpeaker(adapter ? undefined : as)
  const confirmWhenWritten = (request: RequestId, leased: LeasedMessages) =>
    void transport.unwritten.set(request, leased)
  serveStdio(async () => mcpServer({ ...(await speaker), confirmWhenWritten }), { transport })
}

type Speaker = Omit<McpHost, "confirmWhenWritten">

/** Confines the files that a model may send. In a guest's folder, the state folder holds the token. */
function forModel(caller: Caller, { location, joinedFrom }: Pick<HubFinder, "location" | "joinedFrom">): Caller {
  const stateFolder = (location ?? joinedFrom)?.dir ?? null
  return withLocalContext(caller, { cwd: process.cwd(), stateFolder, isGuest: location === null, isConfined: true })
}

/** For a client that `connect` has set up, which speaks as its session's member. */
function sessionSpeaker(adapter: ResolvedAdapter): Speaker {
  const joinedFrom = joinedFolder(process.cwd(), process.env)
  const attachment = joinedFrom
    ? new RemoteAttachment(adapter, process.env, joinedFrom)
    : new LocalAttachment(adapter, process.env)
  const closed = new AbortController()
  process.stdin.once("end", () => closed.abort()).once("close", () => closed.abort())
  void attachment.start(closed.signal)
  return {
    callerFor: async ({ mcpReq }) =>
      forModel(attachment.callerFor(mcpReq._meta ?? {}), {
        joinedFrom,
        location: joinedFrom ? null : locateTeam(process.cwd(), process.env),
      }),
    duties: () => attachment.duties(),
    onToolsListed: () => markToolsListed(process.env),
    firstMessage: process.env[FIRST_MESSAGE_VARIABLE],
    isGreetedElsewhere: true,
  }
}

/** For any other MCP client, which speaks under `--as`, its token's name, or else the name that it gives itself. */
async function namedSpeaker(as: string | undefined): Promise<Speaker> {
  const connect = async (clientName: string) => {
    const finder = hubFinder({}, process.env)
    // With no name and no token, a model would speak as the human.
    const name = as ?? (finder.location ? clientName : undefined)
    const callerLocation = callerLocationOf(process.cwd(), undefined, false)
    return forModel((await joinAs({ finder, as: name, via: "mcp", callerLocation })).caller, finder)
  }
  let joined: Promise<Caller> | undefined
  const join = (clientName: string): Promise<Caller> => {
    joined ??= connect(clientName).catch((cause: unknown) => {
      joined = undefined
      throw cause
    })
    return joined
  }
  // If the name is known, joining at once lets the member get mail before its first tool call.
  const isKnown = as !== undefined || orNull(() => hubFinder({}, process.env).location === null)
  const told = isKnown ? await orNullIfSlow(join("agent").then((caller) => caller.call("instructions", {}))) : null
  return {
    callerFor: (context, server) => join(memberNameFor(context, server)),
    instructions: told?.instructions,
    resultSuffix: changedVoicePrompt(),
  }
}

function changedVoicePrompt(): McpHost["resultSuffix"] {
  let given: string | null = null
  return async (caller) => {
    const [earlier, { voicePrompt }] = [given, await caller.call("me", {})]
    given = voicePrompt
    return voicePrompt === earlier ? "" : (voicePrompt ?? "")
  }
}

function memberNameFor({ mcpReq }: ServerContext, server: Server): string {
  const inRequest = (mcpReq.envelope as Record<string, unknown> | undefined)?.[CLIENT_INFO_META_KEY]
  const client = isRecord(inRequest) ? inRequest.name : server.getClientVersion()?.name
  const name = String(client ?? "")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join("-")
    .slice(0, 40)
  return name && name !== HUMAN ? name : "agent"
}
