import { sha256 } from "../../src/core/digest.js"

// The servers behind a scripted model. Each refuses what the real one is known to refuse, in that one's format.
// A reply is `{ say }`, `{ tool, args }` or `{ refuse }`, and `thinks` is how many tokens of thought go before it.

/** Anthropic's list, from its SDK 1.25. */
const CLAUDE = /^claude-(sonnet-(4-6|5|5-5|5-6)|haiku-(4-5|5-5)|opus-(4-[5-8]|5|5-5|5-6)|fable-(5|5-1|5-2))$/
const GPT = /^gpt-(4\.1|5\.4|5\.6-(sol|terra|luna)|6-(sol|luna|astra)|6\.1-(sol|terra))$/
const OTHER_MODELS = /^(small|llama3\.2|gemini-3-pro)$/
const USUAL_THOUGHT = 1500

let ids = 0
const newId = (prefix) => `${prefix}_${ids++}`
const argumentsOf = (args) => (typeof args === "string" ? args : JSON.stringify(args))
const refusal = (status, message, more = {}) => ({
  status,
  json: { type: "error", error: { type: "invalid_request_error", message, ...more } },
})
const invalid = (message, more = {}) => refusal(400, message, more)
const noSuchGpt = (status, model) =>
  refusal(status, `The model \`${model}\` does not exist or you do not have access to it.`, { code: "model_not_found" })

/** A thinking block is bound to all that came before it. */
const signatureOf = ({ system, tools, messages }, end) =>
  sha256(JSON.stringify([system, tools, messages.slice(0, end)]))
const thinksByDefault = (model) => /^claude-[a-z]+-5/.test(model)

const messages = {
  check({ headers, body }) {
    const { model, thinking, output_config } = body
    if (!headers["x-api-key"]) return refusal(401, "x-api-key header is required", { type: "authentication_error" })
    if (!headers["anthropic-version"]) return invalid("anthropic-version: header is required")
    if (!CLAUDE.test(model)) return refusal(404, `model: ${model}`, { type: "not_found_error" })
    if (!body.max_tokens) return invalid("max_tokens: Field required")
    if (thinking?.type === "disabled" && /(sonnet|opus)-5-[56]|fable/.test(model))
      return invalid('"thinking.type.disabled" is not supported for this model.')
    if (output_config?.effort && model === "claude-haiku-4-5")
      return invalid("This model does not support the effort parameter.")
    if (thinksByDefault(model) && ("temperature" in body || body.messages.at(-1).role !== "user"))
      return invalid("This model supports neither sampling parameters nor a prefill.")
    return body.messages.map((_, at) => checkMessage(body, at)).find(Boolean)
  },
  answer({ body }, { say, tool, args, refuse, thinks = USUAL_THOUGHT }) {
    const isThinking = thinksByDefault(body.model) && body.thinking?.type !== "disabled"
    const thought = isThinking ? [{ type: "thinking", thinking: "", signature: signatureOf(body, Infinity) }] : []
    const message = (stop_reason, content, more = {}) => ({
      ...{ type: "message", id: newId("msg"), role: "assistant", model: body.model, content, stop_reason, ...more },
      usage: { input_tokens: 90, output_tokens: 10 },
    })
    if (refuse)
      return message("refusal", [], { stop_details: { type: "refusal", category: null, explanation: refuse } })
    if (isThinking && thinks >= body.max_tokens) return message("max_tokens", thought)
    if (tool)
      return message("tool_use", [...thought, { type: "tool_use", id: newId("toolu"), name: tool, input: args }])
    return message("end_turn", say ? [...thought, { type: "text", text: say }] : thought)
  },
}

function checkMessage(body, at) {
  const { content } = body.messages[at]
  if (content.length === 0 || content.some(({ text }) => text === ""))
    return invalid(`messages.${at}: all messages must have non-empty content`)
  const answered = body.messages[at + 1]?.content.map(({ tool_use_id }) => tool_use_id) ?? []
  const calls = content.filter(({ type }) => type === "tool_use")
  if (calls.some(({ id }) => !answered.includes(id)))
    return invalid(`messages.${at}: tool_use ids were found without tool_result blocks immediately after`)
  const needsThought = thinksByDefault(body.model) && (calls.length > 0 || content[0].type === "thinking")
  if (needsThought && content[0].signature !== signatureOf(body, at))
    return invalid(`messages.${at}.content.0: Invalid signature in thinking block`)
}

const reasons = (model) => /^gpt-[56]/.test(model)

const responses = {
  check({ body: { model, input, store, reasoning, max_tokens } }) {
    if (!GPT.test(model)) return noSuchGpt(400, model)
    if (max_tokens) return invalid("Unknown parameter: 'max_tokens'.")
    if (reasoning && !reasons(model)) return invalid("'reasoning.effort' is not supported with this model.")
    const isLost = ({ type, encrypted_content }) =>
      type === "item_reference" || (type === "reasoning" && !encrypted_content)
    if (store === false && input.some(isLost)) return refusal(404, "Items are not persisted when `store` is false.")
    const answered = input.filter(({ type }) => type === "function_call_output").map(({ call_id }) => call_id)
    if (input.some(({ type, call_id }) => type === "function_call" && !answered.includes(call_id)))
      return invalid("No tool output found for function call.")
  },
  answer({ body }, { say, tool, args, refuse, thinks = USUAL_THOUGHT }) {
    const encrypted_content = body.include?.includes("reasoning.encrypted_content") ? "sealed" : null
    const thought = reasons(body.model) ? [{ type: "reasoning", id: newId("rs"), summary: [], encrypted_content }] : []
    const isCut = reasons(body.model) && thinks >= (body.max_output_tokens ?? 128_000)
    const part = refuse ? { type: "refusal", refusal: refuse } : { type: "output_text", text: say, annotations: [] }
    const item = tool
      ? { type: "function_call", id: newId("fc"), call_id: newId("call"), name: tool, arguments: argumentsOf(args) }
      : { type: "message", id: newId("msg"), role: "assistant", content: [part] }
    return {
      id: newId("resp"),
      created_at: Math.floor(Date.now() / 1000),
      model: body.model,
      status: isCut ? "incomplete" : "completed",
      incomplete_details: isCut ? { reason: "max_output_tokens" } : null,
      output: isCut ? thought : [...thought, item],
      usage: { input_tokens: 90, output_tokens: 10 },
    }
  },
}

function chatCompletion({ body }, { say = null, tool, args, refuse = null, thinks = USUAL_THOUGHT }) {
  const isCut = thinks >= (body.max_tokens ?? body.max_completion_tokens ?? 128_000)
  const signed = body.model.startsWith("gemini") && { extra_content: { google: { thought_signature: "signed" } } }
  const call = {
    id: newId("call"),
    type: "function",
    function: { name: tool, arguments: argumentsOf(args) },
    ...signed,
  }
  const said = isCut ? { content: "" } : { content: say, refusal: refuse, tool_calls: tool && [call] }
  const finish_reason = isCut ? "length" : tool ? "tool_calls" : "stop"
  return {
    id: newId("chatcmpl"),
    choices: [{ index: 0, message: { role: "assistant", ...said }, finish_reason }],
    usage: { prompt_tokens: 90, completion_tokens: 10, total_tokens: 100 },
  }
}

const openAiChat = {
  check({ body: { model, max_tokens, tools, reasoning_effort } }) {
    if (!GPT.test(model)) return noSuchGpt(404, model)
    if (reasons(model) && max_tokens) return invalid("Unsupported parameter: 'max_tokens'.")
    if (reasons(model) && tools && reasoning_effort !== "none")
      return invalid(`Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions.`)
  },
  answer: chatCompletion,
}

const compatibleChat = {
  check({ body: { model, messages } }) {
    if (!OTHER_MODELS.test(model)) return refusal(404, `model '${model}' not found`, { type: "api_error" })
    const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls)
    if (model.startsWith("gemini") && calls.some(({ extra_content }) => !extra_content?.google?.thought_signature))
      return invalid("Function call is missing a thought_signature.")
  },
  answer: chatCompletion,
}

/** By the `api` of the settings: a model that the server has, and its routes. */
export const MODEL_SERVERS = {
  anthropic: { model: "claude-sonnet-5-6", routes: { "/v1/messages": messages } },
  "openai-responses": {
    model: "gpt-6.1-sol",
    routes: { "/v1/responses": responses, "/v1/chat/completions": openAiChat },
  },
  openai: { model: "small", routes: { "/v1/chat/completions": compatibleChat } },
}
