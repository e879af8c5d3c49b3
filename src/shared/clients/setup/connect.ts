import { existsSync } from "node:fs"
import { CLIENT_NAMES, type ClientName } from "../../../contract/client-names.js"
import type { Caller } from "../../../contract/operations.js"
import { EarshotError, type Failure, toFailure } from "../../../core/errors.js"
import { listed } from "../../../core/text.js"
import { hasJoined } from "../../local/joined-folder.js"
import type { TeamLocation } from "../../local/location.js"
import type { Environment } from "../adapter.js"
import { ADAPTERS, getAdapter } from "../registry.js"
import { Installation } from "./installation.js"
import { isChange, type Plan } from "./settings-files.js"

export interface FileChange {
  file: string
  action: "created" | "changed" | "removed"
  what: string
}

export interface SetupResult {
  client: ClientName
  title: string
  changes: FileChange[]
  members: string[]
  /** What the user has yet to do, or should know. */
  next: string[]
  error?: Failure["error"]
}

export interface SetupRequest {
  client: string | undefined
  location: TeamLocation
  env: Environment
  dryRun: boolean
}

export function installationsFor({ client, location, env }: Omit<SetupRequest, "dryRun">): Installation[] {
  const adapters = client === undefined ? Object.values(ADAPTERS) : [getAdapter(client)]
  return adapters.map((adapter) => new Installation(adapter, location, env))
}

/** A client whose settings can't be edited is left untouched, and doesn't keep the others from being connected. */
export async function connectClients(request: SetupRequest, hub: Caller): Promise<SetupResult[]> {
  const wanted = installationsFor(request).filter(
    (one) => request.client !== undefined || one.isInstalled || one.isConnected,
  )
  if (wanted.length === 0) {
    throw new EarshotError(
      "not_installed",
      `none of ${listed(CLIENT_NAMES)} is on your PATH.`,
      "earshot connect CLIENT sets one up all the same. Any other MCP client can run earshot mcp.",
    )
  }
  return collectResults(wanted, async (installation, result) => {
    const { adapter, sites } = installation
    if (!request.dryRun) installation.removeFormerEntries()
    const plans = installation.planConnect()
    if (!request.dryRun) {
      result.members = await membersFor(installation, request.location, hub)
      installation.connect(plans)
    }
    result.changes = changesIn(plans)
    const problems = (await Promise.all(sites.map((site) => installation.findProblems(site)))).flat()
    if (!installation.isInstalled) result.next.push(`Install it: ${adapter.name} is not on your PATH.`)
    const steps = problems.map(({ problem, fix, isByChoice }) => (isByChoice ? `Note that ${problem}. ${fix}` : fix))
    result.next.push(...new Set(steps))
    for (const { file } of result.changes.filter((change) => installation.isTracked(change.file)))
      result.next.push(`Keep ${file} out of your commits: git tracks it, and it now names paths of this machine.`)
  })
}

/** In a folder that has accepted an invitation, every window speaks as the one member. */
async function membersFor(installation: Installation, location: TeamLocation, hub: Caller): Promise<string[]> {
  const { adapter, sites } = installation
  const worktrees = sites.map(({ worktree }) => worktree)
  if (!hasJoined(location))
    return (await hub.call("seat", { client: adapter.name, root: location.root, worktrees })).members
  const { name, human } = await hub.call("me", {})
  if (!human) return [name]
  throw new EarshotError(
    "forbidden",
    `this folder has joined as ${name}, who is a human, and an agent can't speak as one.`,
    "Invite an agent, and accept that in the client's folder.",
  )
}

export function disconnectClients(request: SetupRequest, hub: Caller): Promise<SetupResult[]> {
  const wanted = installationsFor(request).filter((one) => request.client !== undefined || one.isConnected)
  return collectResults(wanted, async (installation, result) => {
    if (!request.dryRun) installation.removeFormerEntries()
    const plans = installation.planDisconnect()
    if (!request.dryRun) installation.disconnect(plans)
    result.changes = changesIn(plans)
    const { root, dir } = request.location
    // With no state folder no hub knows the client, and a hub on another machine keeps no seats.
    if (request.dryRun || !existsSync(dir) || hasJoined(request.location)) return
    // A hub that won't start may be the very reason for disconnecting.
    await hub.call("seat", { client: result.client, root, worktrees: [] }).catch(() => {
      result.next = [`The hub could not be told. Once it runs, run earshot disconnect ${result.client} again.`]
    })
  })
}

async function collectResults(
  installations: Installation[],
  work: (installation: Installation, result: SetupResult) => Promise<void>,
): Promise<SetupResult[]> {
  const results: SetupResult[] = []
  for (const installation of installations) {
    const { name, title } = installation.adapter
    const result: SetupResult = { client: name, title, changes: [], members: [], next: [] }
    await work(installation, result).catch((cause: unknown) => {
      result.error = toFailure(cause).error
    })
    results.push(result)
  }
  return results
}

function changesIn(plans: readonly Plan[]): FileChange[] {
  return plans.filter(isChange).map(({ edit, before, after }) => ({
    file: edit.file,
    action: before === null ? "created" : after === null ? "removed" : "changed",
    what: edit.what,
  }))
}
