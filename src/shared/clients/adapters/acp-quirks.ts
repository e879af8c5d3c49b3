import type { ToolCallUpdate } from "@agentclientprotocol/sdk"
import type { Environment } from "../../../core/environment.js"
import { dig, textOf } from "../loose-json.js"
import type { ModelRequest } from "../usage/reader.js"
import { storePath } from "./opencode-store.js"
import { readUsage } from "./opencode-usage.js"

// What ACP leaves open, and each agent does in its own way.

export const SERVER_NAME = "earshot"

export interface Quirks {
  /**
   * The name of the tool that a call is for, if it is one of earshot's. `first` is the call as it was announced. A model
   * can often choose a title through its arguments, so only what the agent itself sets may count.
   */
  toolOf(call: ToolCallUpdate, first: ToolCallUpdate | undefined): string | undefined
  /** Reads the model's requests from the agent's own records, for an agent that reports too few. */
  readRequests?(env: Environment, session: string, after: number): Promise<ModelRequest[]>
  /** Signing in with a key would delete the sign-in that the user has chosen, even if that has only failed for now. */
  losesOtherSignIn?: boolean
  /** Why it may have started no MCP server, and the fix. */
  whyNoTools?: string
}

const ANY_AGENT: Quirks = { toolOf: ({ name }) => withoutPrefix(`mcp__${SERVER_NAME}__`, name) }

/** By the name that the agent gives in `initialize`. */
const QUIRKS = new Map<string, Quirks>([
  [
    "gemini-cli",
    {
      toolOf({ _meta }) {
        const field = (name: string) => textOf(dig(_meta, "gemini-cli", "mcp", name))
        return field("server_name") === SERVER_NAME ? field("tool_name") : undefined
      },
      losesOtherSignIn: true,
      whyNoTools: "Gemini CLI starts none in a folder that it doesn't trust. Run gemini there, and trust the folder.",
    },
  ],
  ["OpenCode", likeOpenCode("opencode")],
  ["Kilo", likeOpenCode("kilo")],
  [
    "@agentclientprotocol/codex-acp",
    {
      toolOf: (_, first) =>
        first?._meta?.is_mcp_tool_call === true && dig(first.rawInput, "server") === SERVER_NAME
          ? textOf(dig(first.rawInput, "tool"))
          : undefined,
    },
  ],
])

export function quirksOf(agentName = ""): Quirks {
  return QUIRKS.get(agentName) ?? ANY_AGENT
}

function likeOpenCode(name: string): Quirks {
  return {
    // A call is announced under the tool's name.
    toolOf: ({ title }, first) =>
      first?.kind === "other" && first.title === title ? withoutPrefix(`${SERVER_NAME}_`, title) : undefined,
    readRequests: async (env, conversation, after) =>
      (await readUsage({ transcript: storePath(name, env), conversation, after })).requests,
  }
}

function withoutPrefix(prefix: string, name?: string | null): string | undefined {
  return name?.startsWith(prefix) ? name.slice(prefix.length) : undefined
}
