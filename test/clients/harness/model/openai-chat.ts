import { asObject, asObjects } from "../json.js"
import { textOf, type WireApi } from "./wire-api.js"

export const openAiChat: WireApi = {
  isGeneration: (path) => path === "/v1/chat/completions",

  read(body) {
    const messages = asObjects(body.messages)
    return {
      system: textOf(messages.filter(({ role }) => role === "system")),
      messages: messages
        .filter(({ role }) => role !== "system")
        .map((message) => ({ fromModel: message.role === "assistant", text: textOf(message) })),
      tools: asObjects(body.tools).map((tool) => String(asObject(tool.function).name)),
    }
  },

  compactionPrompt: /anchored summary/,

  toolCall(reply) {
    if ("shell" in reply) return { name: "bash", args: { command: reply.shell, description: "Run a command" } }
    if ("mcp" in reply) return { name: `earshot_${reply.mcp}`, args: reply.args ?? {} }
    if ("edit" in reply) return { name: "write", args: { filePath: reply.edit, content: reply.content } }
    if ("delegate" in reply)
      return { name: "task", args: { description: "A chore", prompt: reply.delegate, subagent_type: "general" } }
    return { name: reply.tool, args: reply.args }
  },

  encode({ id, output, usage: { inputTokens, outputTokens, parts } }, { body }) {
    const chunk = { id: `chat_${id}`, object: "chat.completion.chunk", model: body.model }
    const usage = {
      prompt_tokens: inputTokens,
      prompt_tokens_details: parts && { cached_tokens: parts.cacheRead },
      completion_tokens: outputTokens,
      completion_tokens_details: parts && { reasoning_tokens: parts.reasoning },
      total_tokens: inputTokens + outputTokens,
    }
    const isText = typeof output === "string"
    const delta = isText
      ? { content: output }
      : {
          tool_calls: [
            {
              index: 0,
              id: `call_${id}`,
              type: "function",
              function: { name: output.name, arguments: JSON.stringify(output.args) },
            },
          ],
        }
    return {
      events: [
        { ...chunk, choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
        { ...chunk, choices: [{ index: 0, delta: {}, finish_reason: isText ? "stop" : "tool_calls" }], usage },
        "[DONE]",
      ],
    }
  },
}
