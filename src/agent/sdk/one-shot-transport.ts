import type { Transport } from "../../contract/transport.js"
import { socketTransport } from "../../shared/local/socket-transport.js"
import type { HubFinder } from "./hub-finder.js"

const overNetwork: Transport = async (endpoint, request) =>
  (await import("./http-transport.js")).httpTransport(endpoint, request)

/** For a process that makes a call or two. It loads `node:http` only for a hub elsewhere. */
export function oneShotTransport({ location }: HubFinder): Transport {
  return location ? socketTransport : overNetwork
}
