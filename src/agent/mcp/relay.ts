import { setTimeout as delay } from "node:timers/promises"
import { SECOND } from "../../core/duration.js"
import { errorMessage } from "../../core/errors.js"
import { logHookError } from "../../shared/clients/hook-log.js"

// Background work of a client's MCP server.

type Loop = { log: string; client: string; signal: AbortSignal }

/** After an error, pauses and tries again. An error is logged only when it differs from the last. */
export async function repeatUntilAborted({ log, client, signal }: Loop, round: () => Promise<void>): Promise<void> {
  let lastError: string | null = null
  while (!signal.aborted) {
    try {
      await round()
      lastError = null
    } catch (cause) {
      if (signal.aborted) return
      if (errorMessage(cause) !== lastError) logHookError(log, client, errorMessage(cause))
      lastError = errorMessage(cause)
      await delay(10 * SECOND, undefined, { signal }).catch(() => {})
    }
  }
}

/** Passes each wake from the hub to the client. */
export function relayWakes(
  loop: Loop,
  listen: () => Promise<{ pointer: string | null }>,
  wake: (text: string) => Promise<void>,
): Promise<void> {
  return repeatUntilAborted(loop, async () => {
    const { pointer } = await listen()
    // With no wake text, the session is closed for now. Its next hook opens it again.
    await (pointer ? wake(pointer) : delay(5 * SECOND, undefined, { signal: loop.signal }))
  })
}
