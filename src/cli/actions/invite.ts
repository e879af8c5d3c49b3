import type { Input } from "../../contract/operations.js"
import { printable } from "../../core/text.js"
import { type HubFile, readHubFile } from "../../shared/local/hub-file.js"
import { LOOPBACK, networkAddresses } from "../../shared/local/network.js"
import type { Invocation } from "../helpers/invocation.js"
import { printStderr } from "../helpers/terminal.js"
import { clockTime } from "../views/time.js"
import { describeTokenLimits } from "../views/tokens.js"

export type InviteOptions = Omit<Input<"invite">, "url"> & { group?: string[]; room?: string[]; url?: string }

/** The invitation alone goes to standard output, so that a script can capture it. */
export async function invite(cli: Invocation, name: string, options: InviteOptions): Promise<void> {
  const { group, room, ...fields } = options
  // The call starts the hub, whose file then says where it listens.
  await cli.call("me", {})
  const hub = cli.finder.location && readHubFile(cli.finder.location.dir)
  const url = options.url ?? (hub ? addressOnNetwork(hub) : await addressInUse(cli))
  const made = await cli.call("invite", { ...fields, name, groups: group, rooms: room, url })

  const limits = describeTokenLimits(made)
  const notes = [
    ...(made.isNew ? [] : [`${made.member} is on the team already, so whoever accepts can read its mail so far.`]),
    ...reachabilityNotes(made.url, hub, options.url !== undefined),
  ]
  await cli.show({ ...made, notes }, ({ invitation }) => invitation)
  if (cli.json) return
  const lines = [
    `\nWith this, one ${options.human ? "person" : "agent"} joins as ${made.member}${limits && ` (${limits})`}. It is a secret, and expires at ${clockTime(made.expiresAt ?? "")}.`,
    "In its folder, run: earshot accept INVITATION",
    ...notes,
  ]
  printStderr(printable(lines.join("\n")))
}

async function addressInUse({ finder }: Invocation): Promise<string | undefined> {
  return (await finder.find({ dead: null, mayStart: false }))?.url
}

/** A hub that listens on every interface gives its own address as loopback, which a guest can't reach. */
function addressOnNetwork({ host, url }: HubFile): string {
  const [address] = networkAddresses(host)
  return address ? `http://${address}:${new URL(url).port}` : url
}

function reachabilityNotes(url: string, hub: HubFile | null, isGiven: boolean): string[] {
  const isLoopback = LOOPBACK.test(url)
  const listenWider = `earshot serve --host 0.0.0.0${hub ? ` --port ${new URL(hub.url).port}` : ""}`
  const listensOnLoopback = hub !== null && LOOPBACK.test(hub.host)
  const notes = [
    isLoopback &&
      !isGiven &&
      `It works only on this machine, since ${listensOnLoopback ? "the hub listens only on" : "it names"} ${url}. For another, ${listensOnLoopback ? `run ${listenWider} and invite again, or ` : ""}give the address that it can reach with --url.`,
    !isLoopback &&
      listensOnLoopback &&
      `The hub listens only on ${hub.url}. Unless a proxy leads there from ${url}, run ${listenWider}.`,
    !isLoopback && !isGiven && `It names ${url}. If the other machine reaches the hub elsewhere, give that with --url.`,
    !isLoopback && url.startsWith("http:") && "That is plain HTTP. Outside a network that you trust, put TLS in front.",
    hub &&
      !hub.isForeground &&
      "This hub stops when it has long been idle, and a guest can't start it. earshot serve stays.",
  ]
  return notes.filter((note) => typeof note === "string")
}
