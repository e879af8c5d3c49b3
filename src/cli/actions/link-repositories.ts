import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import { enclosingSession } from "../../agent/sdk/caller-location.js"
import type { RepositoryListing } from "../../contract/operations/repositories.js"
import { EarshotError, orNull } from "../../core/errors.js"
import { isRunning } from "../../core/processes.js"
import { listed, printable } from "../../core/text.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { connectClients, type SetupResult } from "../../shared/clients/setup/connect.js"
import { Installation } from "../../shared/clients/setup/installation.js"
import { removePointer, strandedRepository } from "../../shared/local/linking.js"
import { locateTeam, SETTINGS_FILE, type TeamLocation } from "../../shared/local/location.js"
import type { Invocation } from "../helpers/invocation.js"
import { viewSetupResults } from "../views/clients.js"
import { viewRepositories } from "../views/repository-list.js"
import { checkOwnTeam } from "./own-team.js"
import { stopOwnHub } from "./stop-hub.js"

const NO_TEAM: RepositoryListing = { repositories: [], warnings: [] }

export async function link(cli: Invocation, given: string | undefined, options: { name?: string; force?: boolean }) {
  const team = requireLocalTeam(cli)
  if (given === undefined) {
    if (options.name !== undefined || options.force)
      throw new EarshotError("usage", "--name and --force need the path of a repository.")
    return cli.callAndShow("repositories", {}, viewRepositories)
  }
  const input = { path: fullPathOf(given), name: options.name }
  const { name, path: root } = (await cli.call("link", { ...input, dryRun: true })).repository

  const warnings: string[] = []
  const found = orNull(() => locateTeam(root, {}))
  const own = found?.dir === team.dir ? null : found
  if (own && (await checkOwnTeam(own, options.force ?? false)))
    warnings.push(`The team that ${name} had is kept in ${own.dir}, and comes back with earshot unlink.`)
  if (existsSync(join(root, SETTINGS_FILE)))
    warnings.push(`${join(root, SETTINGS_FILE)} is not read while ${name} is linked. Move what you need to the team's.`)

  const former = own ? removableFrom(own) : []

  const linked = await cli.call("link", input)
  // From now on nothing starts that hub again. The hooks go too, since they name its state folder.
  if (own) await stopOwnHub(own)
  disconnect(former)
  const clients = new Set([...connectedIn(team), ...former].map(({ adapter }) => adapter.name))
  const results: SetupResult[] = []
  for (const client of clients)
    results.push(...(await connectClients({ client, dryRun: false, location: team, env: process.env }, cli)))
  for (const { title, error } of results)
    if (error) warnings.push(`${title} was not connected there: ${error.message} Then run earshot connect.`)
  const changed = results.filter(({ changes, error }) => changes.length > 0 && !error)
  await show(cli, linked, warnings, [
    `${printable(name)} is part of the team.${clients.size === 0 ? " earshot connect sets up your coding clients in each repository." : ""}`,
    changed.length > 0 && viewSetupResults(changed, { dryRun: false, isConnecting: true }),
  ])
}

export async function unlink(cli: Invocation, given: string): Promise<void> {
  const input = { name: given, path: fullPathOf(given) }
  const stranded = strandedRepository(input.path)
  const listing = stranded && orNull(() => cli.finder.location) ? await cli.call("repositories", {}) : NO_TEAM
  if (stranded && !listing.repositories.some(({ path }) => path === stranded.mainWorktree)) {
    requireHumanWithoutHub(cli)
    const root = stranded.mainWorktree
    const connected = removableFrom({ root, dir: locateTeam(root, {}, false).dir })
    disconnect(connected)
    removePointer(stranded.commonDir)
    return show(cli, listing, [], describeUnlinked(root, connected))
  }

  const team = requireLocalTeam(cli)
  const { name, path: root, problem } = (await cli.call("unlink", { ...input, dryRun: true })).repository
  // Left connected, a client would start a team of its own there.
  const isOurs = problem === null || strandedRepository(root)?.mainWorktree === root
  const connected = isOurs ? removableFrom({ root, dir: team.dir }) : []
  const unlinked = await cli.call("unlink", input)
  disconnect(connected)
  await show(cli, unlinked, [], describeUnlinked(name, connected))
}

function fullPathOf(given: string): string {
  if (given === "") throw new EarshotError("usage", "the path is empty.", "Give a repository's folder.")
  return resolve(given)
}

function requireLocalTeam({ finder }: Invocation): TeamLocation {
  if (finder.location) return finder.location
  throw new EarshotError(
    "forbidden",
    "repositories are linked on the hub's own machine, and not with a token.",
    "Run this in the team's folder there, without EARSHOT_URL and EARSHOT_TOKEN.",
  )
}

/** With no team to ask, the environment must tell whether an agent runs this. */
function requireHumanWithoutHub({ as }: Invocation): void {
  const session = enclosingSession(process.env)
  const isInSession = session !== undefined && (session.pid === undefined || isRunning(session.pid))
  if (isInSession || (as ?? "human") !== "human" || process.env.EARSHOT_TOKEN)
    throw new EarshotError("forbidden", "only a human may unlink a repository.", "Ask the human.")
}

function connectedIn(repository: TeamLocation): Installation[] {
  return Object.values(ADAPTERS)
    .map((adapter) => new Installation(adapter, repository, process.env))
    .filter(({ isConnected }) => isConnected)
}

/** Throws if a client's settings can't be edited, while nothing has been changed yet. */
function removableFrom(repository: TeamLocation): Installation[] {
  const connected = connectedIn(repository)
  for (const installation of connected) installation.planDisconnect()
  return connected
}

function disconnect(installations: readonly Installation[]): void {
  for (const installation of installations) {
    installation.removeFormerEntries()
    installation.disconnect(installation.planDisconnect())
  }
}

function describeUnlinked(name: string, disconnected: readonly Installation[]) {
  const titles = listed(disconnected.map(({ adapter }) => adapter.title))
  return [`${printable(name)} is no longer linked.${titles && ` Disconnected there: ${titles}.`}`]
}

function show(cli: Invocation, listing: RepositoryListing, more: string[], lines: (string | false)[]): Promise<void> {
  const result = { repositories: listing.repositories, warnings: [...more, ...listing.warnings] }
  return cli.show(result, () => [...lines, viewRepositories(result)].filter(Boolean).join("\n\n"))
}
