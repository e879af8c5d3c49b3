import { setTimeout as delay } from "node:timers/promises"
import { SECOND } from "../../core/duration.js"
import { errorMessage } from "../../core/errors.js"
import type { Adapter, Environment } from "../../shared/clients/adapter.js"
import { logHookError } from "../../shared/clients/hook-log.js"

// What an MCP server does beside answering its client.

/** Until `signal`. A fault is logged when it is new, and followed by a pause. */
export async function repeatUntilAborted(
  { log, client, signal }: { log: string; client: string; signal: AbortSignal },
  round: () => Promise<void>,
): Promise<void> {
  let lastFault: string | null = null
  while (!signal.aborted) {
    try {
      await round()
      lastFault = null
    } catch (cause) {
      if (signal.aborted) return
      if (errorMessage(cause) !== lastFault) logHookError(log, client, errorMessage(cause))
      lastFault = errorMessage(cause)
      await delay(10 * SECOND, undefined, { signal }).catch(() => {})
    }
  }
}

export async function relayWake(
  adapter: Adapter,
  env: Environment,
  signal: AbortSignal,
  listening: Promise<{ pointer: string | null }>,
): Promise<void> {
  const { pointer } = await listening
  if (pointer) await adapter.wakeFromServer?.(pointer, env)
  // The session is closed for now. Its next hook opens it again.
  else await delay(5 * SECOND, undefined, { signal })
}
