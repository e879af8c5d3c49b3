import { existsSync } from "node:fs"
import { join, relative, sep } from "node:path"
import { CLIENT_NAMES } from "../../contract/client-names.js"
import { SETUPS } from "../../shared/clients/setup/registry.js"
import { covers } from "../work/globs.js"
import type { SplitRepository } from "./sides.js"

// earshot puts some files into every worktree. They are nobody's work, unless somebody commits them.

/** Whether an untracked file came from the main worktree, by `worktrees.copy`. */
export function isCopied({ root, copied }: SplitRepository, path: string): boolean {
  return copied.some((pattern) => covers(pattern, path)) && existsSync(join(root, path))
}

let clientSettings: Set<string> | undefined

/** `connect` writes these, each time with other paths in them. */
export function isClientSettings(path: string): boolean {
  if (!path.startsWith(".")) return false
  const root = join(sep, "worktree")
  clientSettings ??= new Set(
    CLIENT_NAMES.flatMap((client) =>
      SETUPS[client].settingsEdits({ client, root, worktree: root, env: {}, command: [], afterToolPrefix: [] }),
    ).map(({ file }) => relative(root, file).replaceAll(sep, "/")),
  )
  return clientSettings.has(path)
}
