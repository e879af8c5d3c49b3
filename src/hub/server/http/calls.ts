import { isReadOnly } from "../../../contract/operation.js"
import { isOperationName, operations } from "../../../contract/operations.js"
import { EarshotError, toFailure } from "../../../core/errors.js"
import { asText, isRecord } from "../../../core/json.js"
import { MAX_PAGE_BYTES } from "../../../core/limits.js"
import { quoted } from "../../../core/text.js"
import type { CallOrigin, Gateway } from "../../team/gateway.js"

export const MAX_CALLS = 1000
/** Past this, the rest of a list is to be sent again, so that one request can't ask for a thousand full pages. */
const MOST_CHARACTERS = 2 * MAX_PAGE_BYTES

/** Runs a list of calls in order. Changes that stand together share a flush, and each succeeds or fails by itself. */
export async function runCalls(gateway: Gateway, body: unknown, origin: CallOrigin): Promise<object[]> {
  if (!Array.isArray(body) || body.length > MAX_CALLS || !body.every(isRecord)) {
    await gateway.call("me", {}, origin)
    if (body instanceof EarshotError) throw body
    throw new EarshotError(
      "invalid_input",
      `the body must be a list of up to ${MAX_CALLS} calls, each {operation, input, key}.`,
    )
  }
  const answers: Promise<object>[] = []
  const sequence: CallOrigin["sequence"] = {
    keys: new Set(body.map(({ key }) => key).filter((key) => typeof key === "string")),
  }
  let [isWriting, characters] = [false, 0]
  for (const { operation, input = {}, key, repeat } of body) {
    const name = asText(operation)
    if (!isOperationName(name)) {
      const unknown = new EarshotError(
        "not_found",
        `this hub has no operation called ${quoted(name)}.`,
        "See /openapi.json.",
      )
      answers.push(Promise.resolve(toFailure(unknown)))
      continue
    }
    const writes = !isReadOnly(operations[name])
    // A read must see the changes before it.
    if (writes !== isWriting) await Promise.all(answers)
    isWriting = writes
    const hasOwnKey =
      isRecord(input) && Object.entries(input).some(([field, value]) => /^key$/i.test(field) && value !== null)
    const keyed = writes && isRecord(input) && !hasOwnKey ? Object.assign(input, { key }) : input
    if (characters > MOST_CHARACTERS) sequence.brokenBy ??= tooMuch()
    const listed = typeof key === "string" ? { key, isRepeat: repeat === true } : undefined
    const answer = gateway.call(name, keyed, { listed, sequence, ...origin }).then((result) => ({ result }), toFailure)
    answers.push(answer)
    if ((!writes || "returnsMessages" in operations[name]) && answers.length < body.length)
      characters += JSON.stringify(await answer).length
  }
  const settled = await Promise.all(answers)
  const refusal = settled.find(
    (answer) => "error" in answer && isRecord(answer.error) && answer.error.code === "unauthorized",
  )
  // A bad token fails the whole request, with its proper status.
  if (refusal || !body.some(({ operation }) => isOperationName(asText(operation)))) await gateway.call("me", {}, origin)
  return settled
}

function tooMuch(): EarshotError {
  return new EarshotError(
    "rate_limited",
    "the answers to this list's earlier calls are too large.",
    "Send the rest again.",
  )
}
