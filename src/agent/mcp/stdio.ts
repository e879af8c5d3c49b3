import {
  CLIENT_INFO_META_KEY,
  type JSONRPCMessage,
  type RequestId,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server"
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio"
import type { Caller } from "../../contract/operations.js"
import { isRecord } from "../../core/json.js"
import { HUMAN } from "../../core/names.js"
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
    const holding = id === undefined ? undefined : this.unwritten.get(id)
    if (id === undefined || !holding) return super.send(message)
    this.unwritten.delete(id)
    await holding.confirmAfter(async () => {
      await super.send(message)
      // The transport is content once the stream has buffered it.
      await new Promise<void>((resolve, reject) =>
        process.stdout.write("", (error) => (error ? reject(error) : resolve())),
      )
    })
  }
}

/** Serves until the client closes standard input. A problem with the team shows in a tool's result, where the model sees it. */
export function serveMcp({ as, client }: { as: string | undefined; client: string | undefined }): void {
  const transport = new ConfirmingTransport()
  const confirmWhenWritten: McpHost["confirmWhenWritten"] = (request, holding) =>
    void transport.unwritten.set(request, holding)
  // Another program that has read a client's settings must not get that client's name and mail. It joins under its own.
  const isConnected = client !== undefined && isClientsServer(getAdapter(client), process.env)
  const speaker = isConnected ? sessionSpeaker(client) : namedSpeaker(client === undefined ? as : undefined)
  serveStdio(async () => mcpServer({ ...(await speaker), confirmWhenWritten }), { transport })
}

type Speaker = Omit<McpHost, "confirmWhenWritten">

/** In a folder that has accepted an invitation, the state folder holds the token, which a model must not send. */
function forModel(caller: Caller, { location, joinedFrom }: Pick<HubFinder, "location" | "joinedFrom">): Caller {
  const stateFolder = (location ?? joinedFrom)?.dir ?? null
  return withLocalContext(caller, { cwd: process.cwd(), stateFolder, isGuest: location === null, isConfined: true })
}

/** For a client that `connect` has set up. */
function sessionSpeaker(client: string): Speaker {
  const [adapter, joinedFrom] = [getAdapter(client), joinedFolder(process.cwd(), process.env)]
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
    roles: () => attachment.roles(),
    onToolsListed: () => markToolsListed(process.env),
    firstMessage: process.env[FIRST_MESSAGE_VARIABLE],
    isGreetedElsewhere: true,
  }
}

async function namedSpeaker(as: string | undefined): Promise<Speaker> {
  let joined: Promise<Caller> | undefined
  const join = (clientName: string): Promise<Caller> => {
    joined ??= (async () => {
      const finder = hubFinder({}, process.env)
      // A token says who it is. Otherwise a model must not end up speaking as the human for want of a name.
      const name = as ?? (finder.location ? clientName : undefined)
      const { caller } = await joinAs({
        finder,
        as: name,
        via: "mcp",
        callerLocation: callerLocationOf(process.cwd(), undefined, false),
      })
      return forModel(caller, finder)
    })()
    return joined.catch((cause: unknown) => {
      joined = undefined
      throw cause
    })
  }
  // Joining at once also lets it be written to before its first tool call.
  const isKnown = as !== undefined || hasToken()
  const told = isKnown ? await orNullIfSlow(join("agent").then((caller) => caller.call("instructions", {}))) : null
  return {
    callerFor: (context, server) => join(memberNameFor(context, server)),
    instructions: told?.instructions,
    resultSuffix: voicePromptWhenNew(),
  }
}

function hasToken(): boolean {
  try {
    return hubFinder({}, process.env).location === null
  } catch {
    return false
  }
}

function voicePromptWhenNew(): McpHost["resultSuffix"] {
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
