import { appendFileSync, existsSync, mkdirSync, renameSync, statSync } from "node:fs"
import { join } from "node:path"
import { oneLine } from "../../core/text.js"
import { userStateFolder } from "../../core/user-paths.js"
import type { Environment } from "./adapter.js"

const MAX_BYTES = 256 * 1024

/** In the team's state folder, or the user's own where there is none. */
export function hookLogPath(dir: string | undefined, env: Environment): string {
  return join(dir && existsSync(dir) ? dir : userStateFolder(env), "hooks.log")
}

/** A hook must stay silent, so this is the only place where it says why it did nothing. */
export function logHookError(path: string, client: string, why: string): void {
  try {
    mkdirSync(join(path, ".."), { recursive: true, mode: 0o700 })
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(path, `${path}.old`)
    appendFileSync(path, `${new Date().toISOString()} ${oneLine(client, 20)}: ${oneLine(why, 500)}\n`, { mode: 0o600 })
  } catch {
    // There is nowhere left to say so.
  }
}
