import type { Adapter, Environment, HookInput } from "../../shared/clients/adapter.js"

// Other programs read a client's settings too, and then run its hooks or start its MCP server. Such a program would
// take the client's name, and be handed mail that it never shows to a model. So each adapter looks for proof of its own
// client. The variables below may merely be inherited, so they count only where there is no proof either way.

/** Set by other programs for the hooks and servers that they start. */
const FOREIGN_VARIABLES = [
  "COPILOT_CLI",
  "COPILOT_AGENT_SESSION_ID",
  "CURSOR_PROJECT_DIR",
  "QWEN_CODE_SESSION_ID",
  "KILO_PID",
]

export function isClientsHook(adapter: Adapter, input: HookInput, env: Environment): boolean {
  return adapter.ownsHook?.(input, env) ?? !hasForeignVariable(adapter, env)
}

export function isClientsServer(adapter: Adapter, env: Environment): boolean {
  return adapter.ownsServer?.(env) ?? !hasForeignVariable(adapter, env)
}

function hasForeignVariable({ sessionVariables }: Adapter, env: Environment): boolean {
  return FOREIGN_VARIABLES.some((name) => env[name] && !sessionVariables.test(name))
}
