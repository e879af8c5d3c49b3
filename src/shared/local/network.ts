import { networkInterfaces } from "node:os"

/** Matches a host or a URL. */
export const LOOPBACK = /^(https?:\/\/)?(localhost|127(\.\d+){3}|\[?::1\]?)(:\d+)?(\/|$)/i

/** The IPv4 addresses at which other machines reach a hub. Empty unless it listens on every interface. */
export function networkAddresses(listensOn: string | undefined): string[] {
  if (listensOn !== "0.0.0.0" && listensOn !== "::") return []
  return Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .flatMap(({ internal, family, address }) => (!internal && family === "IPv4" ? address : []))
}

/** A URL of the hub's, once with each of those addresses. */
export function networkUrls(url: string, listensOn: string | undefined): string[] {
  return networkAddresses(listensOn).map((hostname) => Object.assign(new URL(url), { hostname }).href)
}
