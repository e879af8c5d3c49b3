import { isReadOnly } from "../../../contract/operation.js"
import { isOperationName, operations } from "../../../contract/operations.js"
import { EarshotError, isFailure, toFailure } from "../../../core/errors.js"
import { asText, isRecord } from "../../../core/json.js"
import { MAX_PAGE_BYTES } from "../../../core/limits.js"
import { quoted } from "../../../core/text.js"
import type { CallOrigin, Gateway } from "../../team/gateway.js"
import { handlers } from "../dispatch/wiring.js"

export const MAX_CALLS = 1000
/** Past this, the rest of a batch must be sent again, so that one request can't ask for a thousand full pages. */
const MAX_RESULT_CHARACTERS = 2 * MAX_PAGE_BYTES
const TOO_LARGE = "the answers to this list's earlier calls are too large."

/** Runs a batch of calls in order. Consecutive writes share a commit, and each call succeeds or fails by itself. */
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
      const message = `this hub has no operation called ${quoted(name)}.`
      answers.push(Promise.resolve(toFailure(new EarshotError("not_found", message, "See /openapi.json."))))
      continue
    }
    const writes = !isReadOnly(operations[name])
    // What a handler prepares must rest on the writes before it, and later ones must not overtake it meanwhile.
    const isAlone = writes && handlers[name].prepare !== undefined
    // A read must see the writes before it, and not those after it.
    if (writes !== isWriting || isAlone) await Promise.all(answers)
    isWriting = writes
    const hasOwnKey =
      isRecord(input) && Object.entries(input).some(([field, value]) => /^key$/i.test(field) && value !== null)
    const keyed = writes && isRecord(input) && !hasOwnKey ? Object.assign(input, { key }) : input
    if (characters > MAX_RESULT_CHARACTERS)
      sequence.brokenBy ??= new EarshotError("rate_limited", TOO_LARGE, "Send the rest again.")
    const listed = typeof key === "string" ? { key, isRepeat: repeat === true } : undefined
    const answer = gateway.call(name, keyed, { listed, sequence, ...origin }).then((result) => ({ result }), toFailure)
    answers.push(answer)
    if (isAlone) await answer
    if ((!writes || "returnsMessages" in operations[name]) && answers.length < body.length)
      characters += JSON.stringify(await answer).length
  }
  const settled = await Promise.all(answers)
  // A bad token fails the whole request with its HTTP status, even if no call has checked the token.
  const isUnauthorized = settled.some((answer) => isFailure(answer) && answer.error.code === "unauthorized")
  if (isUnauthorized || !body.some(({ operation }) => isOperationName(asText(operation))))
    await gateway.call("me", {}, origin)
  return settled
}
