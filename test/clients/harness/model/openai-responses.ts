import { asObjects, type JsonObject } from "../json.js"
import { openAiError } from "./failures.js"
import { type Answer, textOf, type WireApi } from "./wire-api.js"

export const openAiResponses: WireApi = {
  isGeneration: (path) => path === "/v1/responses",

  read: (body) => ({
    system: textOf(body.instructions),
    messages: asObjects(body.input).map((item) => ({
      fromModel: item.role === "assistant" || String(item.type).endsWith("_call"),
      text: textOf(item.content ?? item.output ?? item.arguments ?? item.input),
    })),
    tools: asObjects(body.tools).flatMap(toolNames),
  }),

  compactionPrompt: /CONTEXT CHECKPOINT COMPACTION/,

  toolCall(reply) {
    if ("shell" in reply) return { name: "exec_command", args: { cmd: reply.shell } }
    if ("mcp" in reply) return { namespace: "mcp__earshot", name: reply.mcp, args: reply.args ?? {} }
    // A model that Codex doesn't know gets no patch tool; Codex picks the patch out of the command instead.
    if ("edit" in reply) return { name: "exec_command", args: { cmd: patchCommand(reply.edit, reply.content) } }
    if ("delegate" in reply)
      return { namespace: "multi_agent_v1", name: "spawn_agent", args: { message: reply.delegate } }
    return { name: reply.tool, args: reply.args }
  },

  // Only a subscription's limit names the time at which it resets.
  encodeFailure(reply) {
    if (!reply.resetsAt) return openAiError(reply)
    const resetsAt = Math.ceil(reply.resetsAt / 1000)
    const headers = {
      "x-codex-primary-used-percent": "100",
      "x-codex-primary-window-minutes": "300",
      "x-codex-primary-reset-at": String(resetsAt),
    }
    return { status: 429, headers, json: { error: { type: "usage_limit_reached", resets_at: resetsAt } } }
  },

  encode(answer) {
    const { inputTokens, outputTokens, parts } = answer.usage
    const id = `resp_${answer.id}`
    const usage = {
      input_tokens: inputTokens,
      input_tokens_details: parts && { cached_tokens: parts.cacheRead, cache_write_tokens: parts.cacheWrite },
      output_tokens: outputTokens,
      output_tokens_details: parts && { reasoning_tokens: parts.reasoning },
      total_tokens: inputTokens + outputTokens,
    }
    return {
      events: [
        { type: "response.created", response: { id } },
        { type: "response.output_item.done", item: outputItem(answer) },
        { type: "response.completed", response: { id, usage } },
      ],
    }
  },
}

function toolNames(tool: JsonObject): string[] {
  if (tool.type !== "namespace") return [String(tool.name ?? tool.type)]
  return asObjects(tool.tools).map(({ name }) => `${tool.name}__${name}`)
}

function patchCommand(path: string, content: string): string {
  const added = content
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => `+${line}`)
  return ["apply_patch <<'PATCH'", "*** Begin Patch", `*** Add File: ${path}`, ...added, "*** End Patch", "PATCH"].join(
    "\n",
  )
}

function outputItem({ id, output }: Answer): JsonObject {
  if (typeof output === "string") {
    return { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: output }] }
  }
  const { name, namespace, args } = output
  return { type: "function_call", call_id: `call_${id}`, name, namespace, arguments: JSON.stringify(args) }
}
