import { BlockList, isIP } from "node:net"
import type { Environment } from "../../core/environment.js"
import { proxyError } from "../../core/http.js"
import { findProxyVariable, readProxyVariable } from "./proxy-variables.js"

/** Connections to the unspecified address stay on this machine too. */
const THIS_MACHINE = ["localhost", "127.0.0.0/8", "0.0.0.0", "::1", "::"]

export interface HttpProxy {
  url: URL
  /** The variable that names it. An error shows this, since the address may hold a password. */
  variable: string
}

/** The proxy that the environment names for a request, or null if the request goes straight to its host. */
export function proxyFor(target: URL, env: Environment): HttpProxy | null {
  const variable =
    (target.protocol === "https:" ? findProxyVariable(env, "HTTPS_PROXY") : undefined) ??
    findProxyVariable(env, "HTTP_PROXY")
  if (variable === undefined) return null
  const exceptions = readProxyVariable(env, "NO_PROXY")
    .toLowerCase()
    .split(/[\s,]+/)
  if ([...THIS_MACHINE, ...exceptions].some((entry) => covers(entry, target))) return null

  const written = readProxyVariable(env, variable)
  const address = written.includes("://") ? written : `http://${written}`
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    throw proxyError(`$${variable} holds no http or https address of a proxy`)
  return { url: new URL(address), variable }
}

/** An entry of `NO_PROXY` is `*`, a domain with all below it, an address or a range, with or without a port. */
function covers(entry: string, { hostname, port, protocol }: URL): boolean {
  if (entry === "*") return true
  const [, written = entry, onlyPort] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? []
  if (onlyPort && onlyPort !== (port || (protocol === "https:" ? "443" : "80"))) return false
  const [host, pattern] = [bare(hostname), bare(written).replace(/^\*?\./, "")]
  if (isIP(host)) return isInRange(host, pattern)
  return pattern !== "" && `.${host}`.endsWith(`.${pattern}`)
}

function bare(host: string): string {
  return host.replace(/[[\]]|\.$/g, "")
}

function isInRange(address: string, range: string): boolean {
  const [, network = "", prefix] = /^([^/]*)(?:\/(\d+))?$/.exec(range) ?? []
  const bits = isIP(network) === 4 ? 32 : 128
  if (!isIP(network) || Number(prefix) > bits) return false
  const list = new BlockList()
  list.addSubnet(network, Number(prefix ?? bits), familyOf(network))
  return list.check(address, familyOf(address))
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 4 ? "ipv4" : "ipv6"
}
