import type { Member } from "../../contract/member.js"
import { EarshotError, fromFailure } from "../../core/errors.js"
import { nameKey } from "../../core/names.js"
import { printable } from "../../core/text.js"
import { findOnPath } from "../../core/user-paths.js"
import { getAdapter } from "../../shared/clients/registry.js"
import { connectClients, disconnectClients } from "../../shared/clients/setup/connect.js"
import { diagnose } from "../../shared/clients/setup/doctor.js"
import { installationAt } from "../../shared/clients/setup/installation.js"
import { isChange } from "../../shared/clients/setup/settings-files.js"
import { placeOf, type TeamLocation } from "../../shared/local/location.js"
import { EXIT, type Invocation } from "../helpers/invocation.js"
import { printStderr, style } from "../helpers/terminal.js"
import { viewFindings, viewSetupResults } from "../views/clients.js"
import { phoneFinding } from "../views/phone.js"
import { fetchInfo } from "./hub-info.js"
import { supervise } from "./supervise.js"

function teamOf({ finder }: Invocation): TeamLocation {
  const location = finder.location ?? finder.joinedFrom
  if (location) return location
  throw new EarshotError(
    "usage",
    "coding clients can't be connected through EARSHOT_URL and EARSHOT_TOKEN, which some hide from their hooks.",
    "Unset both. For a hub elsewhere, get an invitation and run earshot accept here.",
  )
}

export async function setUp(
  invoked: Invocation,
  options: { client: string | undefined; dryRun: boolean; isConnecting: boolean },
): Promise<number> {
  const cli = invoked.inThisFolder()
  const { client, dryRun, isConnecting } = options
  const request = { client, dryRun, location: teamOf(cli), env: process.env }
  const clients = await (isConnecting ? connectClients : disconnectClients)(request, cli.withoutSpeaker())
  const error = clients.find((result) => result.error)?.error
  const changed = clients.flatMap(({ changes }) => changes.map(({ file }) => file))
  await cli.show({ ...(error && { error }), dryRun, changed: [...new Set(changed)], clients }, () =>
    viewSetupResults(clients, options),
  )
  // A hub that won't start is the same failure for every client.
  const failures = new Map(clients.flatMap(({ error }) => (error && !cli.json ? [[error.message, error.hint]] : [])))
  for (const [message, hint] of failures)
    printStderr(`${style.red("error:")} ${printable(message)}${hint ? `\n${printable(hint)}` : ""}`)
  return error ? EXIT.failed : EXIT.done
}

export async function doctor(cli: Invocation, client: string | undefined): Promise<number> {
  const findings = await diagnose({ client, location: teamOf(cli), env: process.env }, cli.withoutSpeaker())
  // If the hub is down, that is a finding already.
  if (findings.some(({ check, result }) => check === "hub" && result === "ok")) {
    const { phone } = await fetchInfo(cli.withoutSpeaker())
    if (phone) findings.push(phoneFinding(phone))
  }
  const ok = findings.every(({ result }) => result !== "fault")
  await cli.show({ ok, findings }, () => viewFindings(findings))
  return ok ? EXIT.done : EXIT.failed
}

/** Returns the client's own exit status. */
export async function runClient(invoked: Invocation, client: string, given: string[]): Promise<number> {
  const cli = invoked.inThisFolder()
  const args = withoutOurSeparator(given)
  const adapter = getAdapter(client)
  const location = teamOf(cli)
  const program = findOnPath(adapter.name, process.env)
  if (!program)
    throw new EarshotError("not_installed", `${adapter.name} is not on your PATH.`, `Install ${adapter.title}.`)
  const { name, role } = cli.as === undefined ? {} : await claimName(cli, cli.as)

  const here = placeOf(process.cwd())?.worktree ?? location.root
  const installation = installationAt(here, adapter, location, process.env)
  if (installation.planConnect(installation.sites.filter(({ worktree }) => worktree === here)).some(isChange)) {
    const results = await connectClients({ client, dryRun: false, location, env: process.env }, cli.withoutSpeaker())
    for (const { error } of results) if (error) throw fromFailure({ error })
    printStderr(viewSetupResults(results, { dryRun: false, isConnecting: true }))
  }

  const hasMoreTools = ["lead", "anchor"].includes(nameKey(role ?? ""))
  const extra = name ? (adapter.namedRunArgs?.(args, { hasMoreTools }) ?? []) : []
  const hub = cli.finder.location && cli.withoutSpeaker()
  return supervise({ adapter, program, args: [...extra, ...args], name, hub })
}

/** The first `--` is for earshot, but the parser passes it on when it follows an option of the client's. */
function withoutOurSeparator(args: string[]): string[] {
  const countIn = (words: string[]) => words.filter((word) => word === "--").length
  const wasPassedOn = args.includes("--") && countIn(args) === countIn(process.argv)
  return wasPassedOn ? args.toSpliced(args.indexOf("--"), 1) : args
}

/** Joins before the client starts, so that the member can get mail at once and an unusable name is refused early. */
async function claimName(cli: Invocation, name: string): Promise<Member> {
  const local = cli.withoutSpeaker()
  const known = (await local.call("status", {})).members.find((member) => nameKey(member.name) === nameKey(name))
  if (known?.human)
    throw new EarshotError(
      "forbidden",
      `${known.name} is a human, and an agent can't take that name.`,
      "Choose another with --as.",
    )
  if (known?.client)
    throw new EarshotError(
      "conflict",
      `${known.name} is open in another ${known.client} window.`,
      "Close that one, or choose another name with --as.",
    )
  return local.call("join", { name })
}
