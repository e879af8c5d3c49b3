import { join, resolve } from "node:path"
import { homeOf } from "../../../core/user-paths.js"
import type { Environment } from "../adapter.js"

/** The database in which OpenCode keeps its conversations. It takes the place of a transcript. */
export function storePath(env: Environment): string {
  const folder = join(env.XDG_DATA_HOME || join(homeOf(env), ".local", "share"), "opencode")
  return resolve(folder, env.OPENCODE_DB || "opencode.db")
}
