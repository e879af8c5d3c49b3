import { join, sep } from "node:path"
import { CLIENT_NAMES, type ClientName } from "../../contract/client-names.js"
import type { Environment } from "../../core/environment.js"
import { hookCommand } from "../../shared/clients/adapters/common/settings.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { installationAt } from "../../shared/clients/setup/installation.js"
import type { Plan } from "../../shared/clients/setup/settings-files.js"
import type { TeamLocation } from "../../shared/local/location.js"
import { planDisconnect, withoutClientSettings } from "../team/uncommitted.js"
import type { Checkout } from "./checkout.js"
import { isUneditedCopy } from "./copying.js"

/** Runs `earshot connect` for a client: only in this worktree if the client is connected already. Returns the undo. */
export function connectClient(worktree: string, client: ClientName, team: TeamLocation, env: Environment): () => void {
  const installation = installationAt(worktree, ADAPTERS[client], team, env)
  if (!installation.isConnected) return installation.connect(installation.planConnect())
  // A client may distrust hooks that have changed, and wait for a person. So only `earshot connect` updates shared ones.
  const sites = installation.sites.filter((site) => site.worktree === worktree)
  const hooks = sites.map((site) => JSON.stringify(hookCommand(site)).slice(1, -1))
  const isSharedHooks = ({ edit, before }: Plan) =>
    !edit.file.startsWith(worktree + sep) && "json" in edit && hooks.some((hook) => before?.includes(hook))
  const plans = installation.planConnect(sites)
  return installation.connect(plans.filter((plan) => !isSharedHooks(plan)))
}

/** The uncommitted files, except unedited copies, and tracked client settings that only `connect` has changed. */
export async function uncommittedWork({ git, team, spec, path: worktree }: Checkout): Promise<string[]> {
  const all = await git.uncommittedFiles(worktree)
  const changed = all.filter((file) => !isUneditedCopy(spec.copied, join(worktree, file)))
  return withoutClientSettings(git, team, worktree, changed)
}

/** The settings files that hold nothing but what `connect` wrote. */
export function filesMadeByConnect(worktree: string, team: TeamLocation): string[] {
  const plans = CLIENT_NAMES.flatMap((client) => planDisconnect(worktree, client, team))
  return plans.filter(({ after }) => after === null).map(({ edit }) => edit.file)
}
