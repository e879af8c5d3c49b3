import type { Environment } from "../../core/environment.js"

const ADDRESSES = ["HTTPS_PROXY", "HTTP_PROXY"]

/** All that a program needs to get through a proxy, including one that opens TLS with a certificate of its own. */
export const PROXY_VARIABLES = [
  ...[...ADDRESSES, "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  "NODE_EXTRA_CA_CERTS",
]

/** The spelling under which the variable is set. Lower case wins, as it does for curl. */
export function findProxyVariable(env: Environment, name: string): string | undefined {
  return [name.toLowerCase(), name].find((spelling) => env[spelling]?.trim())
}

export function readProxyVariable(env: Environment, name: string): string {
  return env[findProxyVariable(env, name) ?? name]?.trim() ?? ""
}

export function hasProxy(env: Environment): boolean {
  return ADDRESSES.some((name) => findProxyVariable(env, name))
}

/** The addresses that hold a password, by their variables. */
export function proxiesWithPasswords(env: Environment): [name: string, address: string][] {
  return ADDRESSES.flatMap((name) => [name, name.toLowerCase()]).flatMap((name): [string, string][] => {
    const address = env[name]
    return address?.includes("@") ? [[name, address]] : []
  })
}
