import { relative, sep } from "node:path"
import { CLIENT_NAMES, type ClientName } from "../../../contract/client-names.js"
import type { Environment } from "../../../core/environment.js"
import { ADAPTERS } from "../../../shared/clients/registry.js"
import { Installation } from "../../../shared/clients/setup/installation.js"
import { isChange } from "../../../shared/clients/setup/settings-files.js"
import type { TeamLocation } from "../../../shared/local/location.js"
import type { Git } from "./git.js"

/** As `earshot connect` does. One that is connected already gets only what this worktree lacks. Returns how to undo it. */
export function connectIn(worktree: string, client: ClientName, team: TeamLocation, env: Environment): () => void {
  const installation = new Installation(ADAPTERS[client], team, env)
  const sites = installation.sites.filter((site) => !installation.isConnected || site.worktree === worktree)
  return installation.connect(installation.planConnect(sites))
}

/** The agent's own work. Where git tracks a client's settings, what `connect` added to them is not. */
export async function uncommittedWork(git: Git, worktree: string, team: TeamLocation): Promise<string[]> {
  const changed = await git.uncommittedIn(worktree)
  const onlyConnected: string[] = []
  for (const client of CLIENT_NAMES.filter((name) => changed.some((file) => file.startsWith(`.${name}/`)))) {
    for (const { edit, after } of plansToDisconnect(worktree, client, team)) {
      const file = relative(worktree, edit.file).replaceAll(sep, "/")
      if (changed.includes(file) && after === (await git.committedText(worktree, file))) onlyConnected.push(file)
    }
  }
  return changed.filter((file) => !onlyConnected.includes(file))
}

/** The settings files that hold nothing but what `connect` wrote. */
export function filesMadeByConnect(worktree: string, team: TeamLocation): string[] {
  const plans = CLIENT_NAMES.flatMap((client) => plansToDisconnect(worktree, client, team))
  return plans.filter(({ after }) => after === null).map(({ edit }) => edit.file)
}

function plansToDisconnect(worktree: string, client: ClientName, team: TeamLocation) {
  const installation = new Installation(ADAPTERS[client], team, process.env)
  try {
    return installation.planDisconnect(installation.sites.filter((site) => site.worktree === worktree)).filter(isChange)
  } catch {
    // A file that can't be parsed has been edited.
    return []
  }
}
