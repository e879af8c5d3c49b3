import type { Environment } from "../../core/environment.js"
import { EarshotError } from "../../core/errors.js"
import { ADAPTERS } from "../../shared/clients/registry.js"

export function sandboxError(): EarshotError {
  return new EarshotError(
    "sandboxed",
    "this command runs in a sandbox that doesn't let it reach the hub.",
    "Use earshot's MCP tools, which run outside it: msg_send, msg_read, msg_inbox, msg_history, task and team.",
  )
}

/** A hub started from inside a sandbox would be shut in with it, and end with the command. */
export function isInSandbox(env: Environment): boolean {
  return Object.values(ADAPTERS).some(({ sandboxVariables }) => sandboxVariables?.some((name) => env[name]))
}
