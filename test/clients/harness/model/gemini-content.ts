import { asObjects } from "../json.js"
import { googleError } from "./failures.js"
import { textOf, type WireApi } from "./wire-api.js"

export const geminiContent: WireApi = {
  isGeneration: (path) => /:(streamG|g)enerateContent$/.test(path),

  answerOther: (path, usage) => (path.endsWith(":countTokens") ? { totalTokens: usage.inputTokens } : undefined),

  read: (body) => ({
    system: textOf(body.systemInstruction),
    messages: asObjects(body.contents).map(({ role, parts }) => ({ fromModel: role === "model", text: textOf(parts) })),
    tools: asObjects(body.tools)
      .flatMap((tool) => asObjects(tool.functionDeclarations))
      .map(({ name }) => String(name)),
  }),

  compactionPrompt: /<state_snapshot>/,

  toolCall(reply) {
    if ("shell" in reply) return { name: "run_shell_command", args: { command: reply.shell } }
    if ("mcp" in reply) return { name: `mcp_earshot_${reply.mcp}`, args: reply.args ?? {} }
    if ("edit" in reply) return { name: "write_file", args: { file_path: reply.edit, content: reply.content } }
    if ("delegate" in reply) return { name: "invoke_agent", args: { agent_name: "generalist", prompt: reply.delegate } }
    return { name: reply.tool, args: reply.args }
  },

  encodeFailure: googleError,

  encode({ output, usage: { inputTokens, outputTokens, parts } }, { path }) {
    const part = typeof output === "string" ? { text: output } : { functionCall: output }
    const response = {
      candidates: [{ index: 0, content: { role: "model", parts: [part] }, finishReason: "STOP" }],
      usageMetadata: {
        promptTokenCount: inputTokens,
        cachedContentTokenCount: parts?.cacheRead,
        candidatesTokenCount: outputTokens - (parts?.reasoning ?? 0),
        thoughtsTokenCount: parts?.reasoning,
        totalTokenCount: inputTokens + outputTokens,
      },
    }
    return path.endsWith(":streamGenerateContent") ? { events: [response] } : { json: response }
  },
}
