import type { JsonObject } from "../json.js"

/** A request to the model, the same for every client. */
export interface ModelRequest {
  /** Everything the model was sent: system prompt, messages and tool results. */
  text: string
  /** The messages and tool results since the model's last reply. */
  latest: string
  /** Tool names, in the client's own spelling. */
  tools: string[]
  body: JsonObject
  /** When it arrived. */
  at: number
}

export type ToolReply =
  | { shell: string }
  /** A tool of the MCP server named `earshot`. */
  | { mcp: string; args?: JsonObject }
  /** Writes a new file at an absolute path. */
  | { edit: string; content: string }
  /** Starts a subagent with this task. */
  | { delegate: string }
  /** Any other tool, in the client's own spelling. */
  | { tool: string; args: JsonObject }

/** Clients may try a request again before they give up. On the first three, Gemini CLI never gives up. */
export type Failure = "rate_limit" | "overloaded" | "server" | "bad_request" | "sign_in" | "billing"

/** Refuses the request as the client's real API would. `resetsAt` is the time at which a rate limit ends. */
export type FailureReply = { fail: Failure; resetsAt?: number }

export type Reply = { say: string } | { failWithStatus: number } | FailureReply | ToolReply

/** Plays the model. The client's turn stays open until the promise settles. */
export type Script = (request: ModelRequest) => Reply | Promise<Reply>

/** Gives the replies in order, and says "Done." from then on. */
export function inOrder(...steps: Array<Reply | Script>): Script {
  return (request) => {
    const step = steps.shift() ?? { say: "Done." }
    return typeof step === "function" ? step(request) : step
  }
}
