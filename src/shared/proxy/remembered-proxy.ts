import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { Environment } from "../../core/environment.js"
import { hasProxy, PROXY_VARIABLES } from "./proxy-variables.js"

// Whichever command comes first starts the hub, and that may be a hook or an MCP server whose client has stripped its
// environment. So `earshot trust`, which a person runs in a shell, leaves that shell's proxy in the state folder.

const FILE = "proxy.json"

/** Returns whether that is a change. A shell with no proxy removes the one from before. */
export function rememberProxy(dir: string, env: Environment): boolean {
  const variables = hasProxy(env) ? proxyVariablesIn(env) : {}
  if (JSON.stringify(variables) === JSON.stringify(rememberedProxy(dir))) return false
  if (hasProxy(env)) writeFileSync(join(dir, FILE), JSON.stringify(variables), { mode: 0o600 })
  else rmSync(join(dir, FILE), { force: true })
  return true
}

/** The environment for a hub that is started from `env`, whose own proxy comes first. */
export function withRememberedProxy(dir: string, env: Environment): Environment {
  return hasProxy(env) ? env : { ...env, ...rememberedProxy(dir) }
}

function rememberedProxy(dir: string): Environment {
  try {
    return proxyVariablesIn(JSON.parse(readFileSync(join(dir, FILE), "utf8")))
  } catch {
    return {}
  }
}

function proxyVariablesIn(env: Environment): Environment {
  return Object.fromEntries(PROXY_VARIABLES.filter((name) => env[name]).map((name) => [name, env[name]]))
}
