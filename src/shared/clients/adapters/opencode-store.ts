import { join, resolve } from "node:path"
import { homeOf } from "../../../core/user-paths.js"
import type { Environment } from "../adapter.js"

/** The database in which OpenCode, or the fork with this name, keeps its conversations. It takes the place of a transcript. */
export function storePath(name: string, env: Environment): string {
  const folder = join(env.XDG_DATA_HOME || join(homeOf(env), ".local", "share"), name)
  return resolve(folder, env[`${name.toUpperCase()}_DB`] || `${name}.db`)
}
