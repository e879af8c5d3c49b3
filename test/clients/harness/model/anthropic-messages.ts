import { asObjects } from "../json.js"
import { anthropicError } from "./failures.js"
import { textOf, type WireApi } from "./wire-api.js"

export const anthropicMessages: WireApi = {
  isGeneration: (path) => path === "/v1/messages",

  answerOther: (path, usage) => (path.endsWith("/count_tokens") ? { input_tokens: usage.inputTokens } : undefined),

  read: (body) => ({
    system: textOf(body.system),
    messages: asObjects(body.messages).map(({ role, content }) => ({
      fromModel: role === "assistant",
      text: textOf(content),
    })),
    tools: asObjects(body.tools).map(({ name }) => String(name)),
  }),

  compactionPrompt: /create a detailed summary of/,

  toolCall(reply) {
    if ("shell" in reply) return { name: "Bash", args: { command: reply.shell } }
    if ("mcp" in reply) return { name: `mcp__earshot__${reply.mcp}`, args: reply.args ?? {} }
    if ("edit" in reply) return { name: "Write", args: { file_path: reply.edit, content: reply.content } }
    if ("delegate" in reply)
      return {
        name: "Agent",
        args: {
          description: "A chore",
          prompt: reply.delegate,
          subagent_type: "general-purpose",
          run_in_background: false,
        },
      }
    return { name: reply.tool, args: reply.args }
  },

  encodeFailure: anthropicError,

  encode({ id, output, usage: { inputTokens, outputTokens, parts } }, { body }) {
    const usage = {
      input_tokens: inputTokens - (parts ? parts.cacheRead + parts.cacheWrite : 0),
      cache_read_input_tokens: parts?.cacheRead,
      cache_creation_input_tokens: parts?.cacheWrite,
      output_tokens: outputTokens,
    }
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: body.model, usage }
    const { block, emptied, delta, stop_reason } =
      typeof output === "string"
        ? {
            block: { type: "text", text: output },
            emptied: { text: "" },
            delta: { type: "text_delta", text: output },
            stop_reason: "end_turn",
          }
        : {
            block: { type: "tool_use", id: `toolu_${id}`, name: output.name, input: output.args },
            emptied: { input: {} },
            delta: { type: "input_json_delta", partial_json: JSON.stringify(output.args) },
            stop_reason: "tool_use",
          }
    if (!body.stream) return { json: { ...message, content: [block], stop_reason } }
    return {
      events: [
        { type: "message_start", message: { ...message, content: [], stop_reason: null } },
        { type: "content_block_start", index: 0, content_block: { ...block, ...emptied } },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason }, usage },
        { type: "message_stop" },
      ],
    }
  },
}
