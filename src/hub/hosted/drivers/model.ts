import { type JSONSchema7, jsonSchema, type ModelMessage, type ToolSet } from "ai"
import type { Duties } from "../../../contract/duties.js"
import type { Caller } from "../../../contract/operations.js"
import { type Model, protocolOf } from "../../../contract/settings/model.js"
import { isoTime } from "../../../core/clock.js"
import { MINUTE } from "../../../core/duration.js"
import { isRecord } from "../../../core/json.js"
import { counted } from "../../../core/text.js"
import { toolsFor } from "../../../shared/mcp/listing.js"
import { describeFailure, runTool, withReportSnapshots } from "../../../shared/mcp/tools.js"
import { callModel, explainFailure, type ModelResult, refusalIn } from "../../routing/model-call.js"
import { readVariable } from "../../team/variables.js"
import { refusedMail, TurnError } from "../../turns/turn-error.js"
import { spendingOfModel } from "../../usage/hosted-tokens.js"
import type { Driver, HostedTurn } from "../driver.js"
import { errorForStatus, parseHeadroom } from "../http.js"
import { introductionFor, promptFor, reminderFor } from "../prompts.js"
import { callerFor } from "../turn-caller.js"

/** Calls a model, and runs the tools that it asks for, until it ends with text. */
export const modelDriver: Driver<"model"> = {
  async answer(turn) {
    const { run } = turn
    const caller = withReportSnapshots(callerFor(turn))
    const tools = toolSetFor(await caller.call("instructions", {}), run)
    const system = await introductionFor(turn)
    const messages: ModelMessage[] = [{ role: "user", content: await promptFor(turn, { remembers: false }) }]
    let wasReminded = false

    for (let step = 0; step < run.steps; step++) {
      const result = await askModel(turn, system, messages, tools)
      const { text, toolCalls, response, usage, finishReason } = result
      // A server that counts nothing must not get round the budget.
      const tokens =
        usage.totalTokens || Math.ceil(JSON.stringify([{ system, messages, tools }, response.messages]).length / 4)
      const hasBudget = await turn.spend(tokens, spendingOfModel(usage))
      await reportLimit(turn, parseHeadroom(response.headers ?? {}, turn.clock.now()))
      checkFinished(result)
      // The response also holds an error result for each tool call that could not be parsed.
      messages.push(...response.messages)

      const answer = stripReasoning(text)
      if (toolCalls.length === 0) {
        if (answer) return { text: finishReason === "length" ? `${answer}\n\n(Cut off at the model's limit.)` : answer }
        if (wasReminded || !(await turn.isAnswerDue())) return { text: "" }
        wasReminded = true
        messages.push({ role: "user", content: reminderFor(turn) })
      }
      for (const { toolCallId, toolName, input } of toolCalls.filter(({ invalid }) => !invalid)) {
        const output = await runToolCall(toolName, input, caller, turn.signal)
        messages.push({ role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] })
      }
      if (!hasBudget) throw new TurnError("unwanted", "its budget ran out")
    }
    // Another try would only spend as much again.
    throw new TurnError("answer", `its model had not finished after its limit of ${counted(run.steps, "step")}`)
  },
}

function toolSetFor(duties: Duties, model: Model): ToolSet {
  // Responses would take a schema as strict, and have the model fill in every optional field.
  const strict = protocolOf(model) === "responses" ? false : undefined
  return Object.fromEntries(
    toolsFor([duties]).map(({ name, description, properties }) => [
      name,
      { description, strict, inputSchema: jsonSchema({ type: "object", properties } as JSONSchema7) },
    ]),
  )
}

async function askModel(turn: HostedTurn<"model">, system: string, messages: ModelMessage[], tools: ToolSet) {
  const { name, run, signal, clock } = turn
  try {
    return await callModel(run, readVariable(run.key), { system, messages, tools, signal })
  } catch (cause) {
    signal.throwIfAborted()
    const { why, isGone, response } = explainFailure(cause, run, `members.${name}.run.model`)
    if (!response) throw new TurnError("service", why)
    const { status, headers, message } = response
    if (isGone) throw new TurnError("set_up", why, { detail: message, isPermanent: true })
    const error = errorForStatus(status, headers, clock.now(), message)
    if (status === 429) await reportLimit(turn, { headroom: 0, until: error.more.retryAt ?? clock.now() + MINUTE })
    throw error
  }
}

/** Throws for a response that only looks like silence or a tool call. Another try would be paid for, and end alike. */
function checkFinished(result: ModelResult): void {
  const { finishReason, text, toolCalls } = result
  const refusal = refusalIn(result)
  if (refusal !== null) throw refusedMail("its model refused to answer", refusal)
  // A tool call that was cut off may lack some of its input.
  if (finishReason === "length" && (toolCalls.length > 0 || !stripReasoning(text)))
    throw new TurnError("answer", "its model reached its limit of tokens before it had answered")
}

/** A server that says nothing of its limits, and has just answered, is not at one. */
async function reportLimit(
  turn: HostedTurn<"model">,
  limit: { headroom: number; until: number } | null,
): Promise<void> {
  const wasLimited = () => turn.read(async ({ roster }) => roster.get(turn.member).report.headroom === 0)
  const { headroom, until } = limit ?? { headroom: 1, until: turn.clock.now() }
  // A failed report must not lose an answer that has been paid for.
  if (limit || (await wasLimited()))
    await turn.caller.call("report", { headroom, resetsAt: isoTime(until) }).catch(() => {})
}

async function runToolCall(name: string, input: unknown, caller: Caller, signal: AbortSignal) {
  try {
    const { text, leased } = await runTool(name, isRecord(input) ? input : {}, caller, signal)
    await leased?.confirm()
    return { type: "text", value: text } as const
  } catch (cause) {
    signal.throwIfAborted()
    return { type: "error-text", value: describeFailure(cause) } as const
  }
}

/** Some open models put their reasoning in front of the text. */
function stripReasoning(text: string): string {
  return text.replace(/^\s*<think>.*?(<\/think>|$)/s, "").trim()
}
