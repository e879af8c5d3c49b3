import { foldSpelling } from "../../contract/fields.js"
import type { Caller, OperationName } from "../../contract/operations.js"
import { sha256 } from "../../core/digest.js"
import { EarshotError, errorCode } from "../../core/errors.js"
import { nameKey, splitNames } from "../../core/names.js"
import type { HostedTurn } from "./driver.js"
import { ordinaryEnvironment, redactSecrets } from "./secrets.js"

type Input = Record<string, unknown>

/** The calls that would add a second thing if they were made again, and what tells one from another in other words. */
const PURPOSES: Partial<Record<OperationName, (input: Input) => unknown>> = {
  send(input) {
    const field = (name: string) => Object.entries(input).find(([written]) => foldSpelling(written) === name)?.[1]
    return (
      field("replyto") ??
      splitNames(String(field("to")))
        .map(nameKey)
        .sort()
    )
  },
  say: () => null,
  addTask: () => null,
  progressTask: ({ id }) => id,
}

/**
 * What the tools of one turn call the hub with. Mail that they take is the turn's, and is confirmed with it. The nth
 * call for one purpose has the same key in every try, so a try that repeats an earlier one adds nothing.
 */
export function callerFor(turn: HostedTurn): Caller {
  const call = turn.caller.call as (name: OperationName, input: Input, options: object) => Promise<never>
  const counts = new Map<string, number>()
  let previous: Promise<unknown> = Promise.resolve()

  const once = async (name: OperationName, input: Input, purpose: string): Promise<never> => {
    const count = (counts.get(purpose) ?? 0) + 1
    try {
      const result = await call(
        name,
        { ...input, key: `turn ${turn.job} ${purpose} ${count}` },
        { signal: turn.signal },
      )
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
      if (name === "createWorktree") return call(name, { ...input, env: ordinaryEnvironment() }, { signal })
      const purposeOf = PURPOSES[name]
      if (!purposeOf) return call(name, input, { signal })
      const purpose = sha256(JSON.stringify([name, purposeOf(input)]).toLowerCase())
      const result = previous.then(() => once(name, input, purpose))
      previous = result.catch(() => {})
      return result
    },
  }
}
