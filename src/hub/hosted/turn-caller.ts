import { foldSpelling } from "../../contract/fields.js"
import { type Caller, type OperationName, operations } from "../../contract/operations.js"
import { sha256 } from "../../core/digest.js"
import { EarshotError, errorCode } from "../../core/errors.js"
import { nameKey, splitNames } from "../../core/names.js"
import type { HostedTurn } from "./driver.js"
import { baseEnvironment, redactSecrets } from "./secrets.js"

type Input = Record<string, unknown>

/** What makes two calls the same even in other words. Any other operation that `creates` something has one purpose. */
const PURPOSES: Partial<Record<OperationName, (input: Input) => unknown>> = {
  send(input) {
    const field = (name: string) => Object.entries(input).find(([written]) => foldSpelling(written) === name)?.[1]
    const recipients = splitNames(String(field("to"))).map(nameKey)
    return field("replyto") ?? recipients.sort()
  },
  progressTask: ({ id }) => id,
}

/**
 * The caller for the tools of one turn. Mail that they take belongs to the turn, and is confirmed when it finishes. The
 * nth call with one purpose has the same key in every try at the mail, so a retry sends or creates nothing twice.
 */
export function callerFor(turn: HostedTurn): Caller {
  const call = turn.caller.call as (name: OperationName, input: Input, options: object) => Promise<never>
  const counts = new Map<string, number>()
  // Keyed calls run in order, so that each gets the same number in every try.
  let previous: Promise<unknown> = Promise.resolve()

  const callWithKey = async (name: OperationName, input: Input, purpose: string): Promise<never> => {
    const count = (counts.get(purpose) ?? 0) + 1
    const key = `turn ${turn.job} ${purpose} ${count}`
    try {
      const result = await call(name, { ...input, key }, { signal: turn.signal })
      counts.set(purpose, count)
      return result
    } catch (cause) {
      if (errorCode(cause) !== "key_reused") throw cause
      counts.set(purpose, count)
      throw new EarshotError(
        "conflict",
        "this was not done, because an earlier try of this turn did it already, in other words.",
        "Call again only if this one is something new.",
      )
    }
  }

  return {
    async call(name, written) {
      const { signal } = turn
      signal.throwIfAborted()
      const input = redactSecrets(written as Input, turn.run)
      if (name === "ack") return { ids: [] } as never
      if (name === "release") return call(name, { ...input, reader: turn.id }, { signal })
      // New mail starts a new turn, so there is nothing to wait for in this one.
      if (name === "take") return call(name, { ...input, wait: undefined, reader: turn.id }, { signal })
      if (name === "createWorktree") return call(name, { ...input, env: baseEnvironment() }, { signal })
      const purposeOf = PURPOSES[name]
      if (!purposeOf && !("creates" in operations[name])) return call(name, input, { signal })
      const purpose = sha256(JSON.stringify([name, purposeOf?.(input) ?? null]).toLowerCase())
      const result = previous.then(() => callWithKey(name, input, purpose))
      previous = result.catch(() => {})
      return result
    },
  }
}
