import type { Adapter, Environment, HookInput } from "../../shared/clients/adapter.js"
import { FOREIGN_VARIABLES } from "../../shared/clients/adapters/common/foreign-variables.js"

// Other programs read a client's settings too, and then run its hooks or start its MCP server. Such a program would
// take the client's name, and be handed mail that it never shows to a model. So each adapter looks for proof of its own
// client. Their variables may merely be inherited, so they count only where there is no proof either way.

export function isClientsHook(adapter: Adapter, input: HookInput, env: Environment): boolean {
  return adapter.ownsHook?.(input, env) ?? !hasForeignVariable(adapter, env)
}

export function isClientsServer(adapter: Adapter, env: Environment): boolean {
  return adapter.ownsServer?.(env) ?? !hasForeignVariable(adapter, env)
}

function hasForeignVariable({ sessionVariables }: Adapter, env: Environment): boolean {
  return FOREIGN_VARIABLES.some((name) => env[name] && !sessionVariables.test(name))
}
