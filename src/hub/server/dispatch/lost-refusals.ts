import { EarshotError, type ErrorCode, isRetryable } from "../../../core/errors.js"
import { findKeyedResult, type KeyedCall, saveKeyedResult } from "../../store/call-keys.js"
import type { Transaction } from "../../store/transaction.js"
import type { CallOrigin } from "../../team/gateway.js"

// A client repeats a list of calls whose answer was lost. A send in the list that was refused must be refused again, even if
// the cause has gone: the sends after it are stored already, so it would arrive out of order.

export async function rememberRefusal(tx: Transaction, member: number, origin: CallOrigin, { code }: EarshotError) {
  const call = refusalOf(member, origin)
  if (call && !isRetryable(code) && !(await findKeyedResult(tx, call))) await saveKeyedResult(tx, call, code, false)
}

export async function refuseIfRefusedBefore(tx: Transaction, member: number, origin: CallOrigin): Promise<void> {
  const call = refusalOf(member, origin)
  const first = call && (await findKeyedResult(tx, call))
  if (!first) return
  throw new EarshotError(
    first.kept as ErrorCode,
    "this was refused when it first reached the hub, and that answer was lost. It was not stored.",
    "What stood in its way has gone since, so send it again if it still applies.",
  )
}

function refusalOf(member: number, { listed }: CallOrigin): KeyedCall | null {
  return listed ? { member, key: `refusal of ${listed.key}`, operation: "refusal", input: null } : null
}
