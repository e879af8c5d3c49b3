import { BlockList } from "node:net"
import { networkInterfaces } from "node:os"
import type { PhoneRequest } from "../../../contract/operations/sign-in.js"
import { EarshotError } from "../../../core/errors.js"
import type { PhoneAddress } from "./phone-file.js"

/** These lead only to this machine's containers and virtual machines. */
const VIRTUAL = /^(docker|br-|bridge|veth|virbr|vmnet|vmenet|vboxnet|lx[cd]br|incusbr|podman|cni|flannel)/i
/** A phone is most likely on the Wi-Fi, and then on the network that a cable leads to. A Mac calls both `en`. */
const LIKELIEST_FIRST = [/^(wl|wi-?fi)/i, /^(en|eth)/i, /^/]
/** Hotspots and some VPNs use the last of these. */
const PRIVATE_NETWORKS = { "10.0.0.0": 8, "172.16.0.0": 12, "192.168.0.0": 16, "100.64.0.0": 10 }

/** This machine's addresses on private networks, the likeliest first. A public one is used only if it is named. */
function privateAddresses(): string[] {
  const networks = new BlockList()
  for (const [start, bits] of Object.entries(PRIVATE_NETWORKS)) networks.addSubnet(start, bits)
  const rank = (name: string) => LIKELIEST_FIRST.findIndex((pattern) => pattern.test(name))
  return Object.entries(networkInterfaces())
    .filter(([name]) => !VIRTUAL.test(name))
    .sort(([a], [b]) => rank(a) - rank(b))
    .flatMap(([, addresses = []]) => addresses)
    .flatMap(({ family, address, internal }) =>
      family === "IPv4" && !internal && networks.check(address) ? address : [],
    )
}

/** What the request leaves out stays as it was last time, so that the phone's cookie and bookmark go on working. */
export function chooseAddress(request: PhoneRequest, last: PhoneAddress | null): PhoneAddress & { others: string[] } {
  const port = request.port ?? last?.port ?? 0
  const named = namedAddress(request, last)
  if (named) return { ...named, port, isNamed: true, others: [] }

  const found = privateAddresses()
  const host = found.find((address) => address === last?.host) ?? found[0]
  if (host) return { host, port, url: null, isNamed: false, others: found.filter((address) => address !== host) }
  throw new EarshotError(
    "not_found",
    "this machine is on no private network that a phone could reach.",
    "Join the phone's Wi-Fi or VPN, name an address with --host, or put TLS in front and give its address with --url.",
  )
}

function namedAddress({ host, url }: PhoneRequest, last: PhoneAddress | null) {
  if (host !== undefined) {
    if (url !== undefined || !/^[0.:]+$/.test(host)) return { host, url: url ?? null }
    const hint = "Name one address with --host, or say with --url what the phone is to open."
    throw new EarshotError("invalid_input", `a phone can't open ${host}, which stands for every address.`, hint)
  }
  if (url === undefined || url === last?.url) return last?.isNamed ? { host: last.host, url: last.url } : null
  if (url.startsWith("https:")) return { host: "127.0.0.1", url }
  const hint = "Add --host with the address that this name stands for, or use https for a proxy on this machine."
  throw new EarshotError("invalid_input", `it isn't clear where the hub should listen for ${url}.`, hint)
}
