import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk"

/** What the agent has said and done in answer to one prompt. */
export class Reply {
  /** The text since the agent's last tool call. What came before that is commentary. */
  text = ""
  /** Each tool call as it was announced, and with all its updates. */
  readonly calls = new Map<string, { first: ToolCallUpdate; latest: ToolCallUpdate }>()
  /** The tokens in the model's context, and how many fit. */
  context: { used: number; size: number } | null = null
  /** The context of each request to the model, where the agent told it. A tool call ends a request. */
  private readonly requests = [0]

  /** A request costs at least its context. */
  get leastTokens(): number {
    return this.requests.reduce((sum, tokens) => sum + tokens)
  }

  add(update: SessionUpdate): void {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text")
      this.text += update.content.text
    if (update.sessionUpdate === "usage_update" && update.size > 0 && update.used > 0) {
      this.context = update
      this.requests[this.requests.length - 1] = update.used
    }
    if (update.sessionUpdate !== "tool_call" && update.sessionUpdate !== "tool_call_update") return
    const known = this.calls.get(update.toolCallId)
    this.calls.set(update.toolCallId, { first: known?.first ?? update, latest: { ...known?.latest, ...update } })
    if (known) return
    this.text = ""
    this.requests.push(0)
  }
}
