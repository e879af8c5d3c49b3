import { existsSync } from "node:fs"
import { CLIENT_NAMES, type ClientName } from "../../../contract/client-names.js"
import type { Caller } from "../../../contract/operations.js"
import { EarshotError, type Failure, toFailure } from "../../../core/errors.js"
import { listed } from "../../../core/text.js"
import { hasJoined } from "../../local/joined-folder.js"
import type { TeamLocation } from "../../local/location.js"
import { repositoriesOf } from "../../local/repositories.js"
import type { Adapter, Environment } from "../adapter.js"
import { ADAPTERS, getAdapter } from "../registry.js"
import { whyNotInstalled } from "./client-program.js"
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

/** A client's installation in each of the team's repositories, the team's own first. */
export interface ClientState {
  adapter: Adapter
  installations: Installation[]
  /** Why it counts as not installed, if it does. */
  whyMissing: string | null
  isConnected: boolean
}

export function setupsFor({ client, location, env }: Omit<SetupRequest, "dryRun">): Promise<ClientState[]> {
  const adapters = client === undefined ? Object.values(ADAPTERS) : [getAdapter(client)]
  const repositories = repositoriesOf(location)
  const setups = adapters.map(async (adapter) => {
    const installations = repositories.map(({ root }) => new Installation(adapter, { root, dir: location.dir }, env))
    const whyMissing = await whyNotInstalled(adapter.name, env)
    return { adapter, installations, whyMissing, isConnected: installations.some((one) => one.isConnected) }
  })
  return Promise.all(setups)
}

/** A client whose settings can't be edited is left untouched, and doesn't keep the others from being connected. */
export async function connectClients(request: SetupRequest, hub: Caller): Promise<SetupResult[]> {
  const wanted = (await setupsFor(request)).filter(
    (one) => request.client !== undefined || !one.whyMissing || one.isConnected,
  )
  if (wanted.length === 0) {
    throw new EarshotError(
      "not_installed",
      `none of ${listed(CLIENT_NAMES)} is on your PATH.`,
      "earshot connect CLIENT sets one up all the same. Any other MCP client can run earshot mcp.",
    )
  }
  return collectResults(wanted, async ({ installations, whyMissing }, result) => {
    const next = new Set(whyMissing ? [`Install it: ${whyMissing}.`] : [])
    // Repositories share the user's own settings files, so each is planned after the one before has been written.
    for (const installation of installations) {
      if (!request.dryRun) installation.removeFormerEntries()
      const plans = installation.planConnect()
      if (!request.dryRun) {
        result.members.push(...(await membersFor(installation, request.location, hub)))
        installation.connect(plans)
      }
      addChanges(result, plans)
      const where = installations.length > 1 ? ` in ${installation.sites[0]?.root},` : " here,"
      for (const step of await nextSteps(installation, plans)) next.add(step.replace(" here,", () => where))
    }
    result.next = [...next]
  })
}

async function nextSteps(installation: Installation, plans: readonly Plan[]): Promise<string[]> {
  const problems = (await Promise.all(installation.sites.map((site) => installation.findProblems(site)))).flat()
  const tracked = plans.filter((plan) => isChange(plan) && installation.isTracked(plan.edit.file))
  return [
    ...problems.map(({ problem, fix, isByChoice }) => (isByChoice ? `Note that ${problem}. ${fix}` : fix)),
    ...tracked.map(
      ({ edit }) => `Keep ${edit.file} out of your commits: git tracks it, and it now names paths of this machine.`,
    ),
  ]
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

export async function disconnectClients(request: SetupRequest, hub: Caller): Promise<SetupResult[]> {
  const wanted = (await setupsFor(request)).filter((one) => request.client !== undefined || one.isConnected)
  return collectResults(wanted, async ({ installations }, result) => {
    // The first to be connected knows what a shared file was like before, so it goes last.
    for (const installation of installations.toReversed()) {
      if (!request.dryRun) installation.removeFormerEntries()
      const plans = installation.planDisconnect()
      if (!request.dryRun) installation.disconnect(plans)
      addChanges(result, plans)
    }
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
  setups: ClientState[],
  work: (setup: ClientState, result: SetupResult) => Promise<void>,
): Promise<SetupResult[]> {
  const results: SetupResult[] = []
  for (const setup of setups) {
    const { name, title } = setup.adapter
    const result: SetupResult = { client: name, title, changes: [], members: [], next: [] }
    await work(setup, result).catch((cause: unknown) => {
      result.error = toFailure(cause).error
    })
    results.push(result)
  }
  return results
}

/** A file that several repositories change is listed once. */
function addChanges({ changes }: SetupResult, plans: readonly Plan[]): void {
  for (const { edit, before, after } of plans.filter(isChange)) {
    const action = before === null ? "created" : after === null ? "removed" : "changed"
    const known = changes.find(({ file }) => file === edit.file)
    if (!known) changes.push({ file: edit.file, action, what: edit.what })
    else if (action === "removed") known.action = action
  }
}
