import { relative, sep } from "node:path"
import { CLIENT_NAMES, type ClientName } from "../../contract/client-names.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { installationAt } from "../../shared/clients/setup/installation.js"
import { isChange } from "../../shared/clients/setup/settings-files.js"
import type { TeamLocation } from "../../shared/local/location.js"
import type { Git } from "../system/git.js"

// With --no-optional-locks, git doesn't take the index lock, which would make the agent's own commands fail.
const STATUS = ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"]

/** The uncommitted files, without earshot's own. A folder that is new as a whole is one entry, which ends with `/`. */
export async function uncommittedWork(git: Git, team: TeamLocation, worktree: string): Promise<string[]> {
  const entries = (await git.output("look at the worktree", STATUS, worktree)).split("\0").filter(Boolean)
  return withoutClientSettings(
    git,
    team,
    worktree,
    entries.map((entry) => entry.slice(3)),
  )
}

/** Leaves out tracked client settings in which the only change is what `connect` added. */
export async function withoutClientSettings(
  git: Git,
  team: TeamLocation,
  worktree: string,
  changed: string[],
): Promise<string[]> {
  const onlyConnected: string[] = []
  // Clients keep their settings in dotfiles, so other changes need no closer look.
  for (const client of changed.some((file) => file.startsWith(".")) ? CLIENT_NAMES : []) {
    for (const { edit, after } of planDisconnect(worktree, client, team)) {
      const file = relative(worktree, edit.file).replaceAll(sep, "/")
      if (!changed.includes(file)) continue
      const { ok, stdout } = await git.run(["cat-file", "--filters", `HEAD:${file}`], worktree)
      if (after === (ok ? stdout : null)) onlyConnected.push(file)
    }
  }
  return changed.filter((file) => !onlyConnected.includes(file))
}

export function planDisconnect(worktree: string, client: ClientName, team: TeamLocation) {
  const installation = installationAt(worktree, ADAPTERS[client], team, process.env)
  try {
    return installation.planDisconnect(installation.sites.filter((site) => site.worktree === worktree)).filter(isChange)
  } catch {
    // A settings file that can't be parsed has been edited by someone else, so it counts as work.
    return []
  }
}
