import { relative, sep } from "node:path"
import { CLIENT_NAMES, type ClientName } from "../../contract/client-names.js"
import type { Environment } from "../../core/environment.js"
import { hookCommand } from "../../shared/clients/adapters/common/settings.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { Installation } from "../../shared/clients/setup/installation.js"
import { isChange, type Plan } from "../../shared/clients/setup/settings-files.js"
import type { TeamLocation } from "../../shared/local/location.js"
import type { Checkout } from "./checkout.js"

/** Runs `earshot connect` for a client: only in this worktree if the client is connected already. Returns the undo. */
export function connectClient(worktree: string, client: ClientName, team: TeamLocation, env: Environment): () => void {
  const installation = new Installation(ADAPTERS[client], team, env)
  if (!installation.isConnected) return installation.connect(installation.planConnect())
  // A client may distrust hooks that have changed, and wait for a person. So only `earshot connect` updates shared ones.
  const sites = installation.sites.filter((site) => site.worktree === worktree)
  const hooks = sites.map((site) => JSON.stringify(hookCommand(site)).slice(1, -1))
  const isSharedHooks = ({ edit, before }: Plan) =>
    !edit.file.startsWith(worktree + sep) && "json" in edit && hooks.some((hook) => before?.includes(hook))
  const plans = installation.planConnect(sites)
  return installation.connect(plans.filter((plan) => !isSharedHooks(plan)))
}

/** The uncommitted files, except tracked client settings in which the only change is what `connect` added. */
export async function uncommittedWork({ git, team, path: worktree }: Checkout): Promise<string[]> {
  const changed = await git.uncommittedFiles(worktree)
  const onlyConnected: string[] = []
  // Clients keep their settings in dotfiles, so other changes need no closer look.
  for (const client of changed.some((file) => file.startsWith(".")) ? CLIENT_NAMES : []) {
    for (const { edit, after } of planDisconnect(worktree, client, team)) {
      const file = relative(worktree, edit.file).replaceAll(sep, "/")
      if (changed.includes(file) && after === (await git.committedText(worktree, file))) onlyConnected.push(file)
    }
  }
  return changed.filter((file) => !onlyConnected.includes(file))
}

/** The settings files that hold nothing but what `connect` wrote. */
export function filesMadeByConnect(worktree: string, team: TeamLocation): string[] {
  const plans = CLIENT_NAMES.flatMap((client) => planDisconnect(worktree, client, team))
  return plans.filter(({ after }) => after === null).map(({ edit }) => edit.file)
}

function planDisconnect(worktree: string, client: ClientName, team: TeamLocation) {
  const installation = new Installation(ADAPTERS[client], team, process.env)
  try {
    return installation.planDisconnect(installation.sites.filter((site) => site.worktree === worktree)).filter(isChange)
  } catch {
    // A settings file that can't be parsed has been edited by someone else, so it counts as work.
    return []
  }
}
