import { appendFileSync, existsSync, mkdirSync, renameSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import { orNull } from "../../core/errors.js"
import { oneLine } from "../../core/text.js"
import { userStateFolder } from "../../core/user-paths.js"
import { locateFolder } from "../local/joined-folder.js"
import type { Environment } from "./adapter.js"

const MAX_BYTES = 256 * 1024

/** Null outside any team. */
export function stateFolderOf(cwd: string, env: Environment): string | null {
  return orNull(() => locateFolder(cwd, env).dir)
}

/** In the team's state folder, or the user's own where there is none. */
export function hookLogPath(dir: string | null, env: Environment): string {
  return join(dir && existsSync(dir) ? dir : userStateFolder(env), "hooks.log")
}

/** A hook must not print errors, so this log is the only place that says why it did nothing. */
export function logHookError(path: string, client: string, why: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(path, `${path}.old`)
    appendFileSync(path, `${new Date().toISOString()} ${oneLine(client, 20)}: ${oneLine(why, 500)}\n`, { mode: 0o600 })
  } catch {
    // If the log can't be written, there is nowhere to report that.
  }
}
