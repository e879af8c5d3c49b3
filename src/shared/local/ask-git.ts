import { spawnSync } from "node:child_process"

/**
 * Runs a git command that only reads the index or the refs. An agent can edit the repository's config, so git neither
 * runs the file monitor that it names, nor fetches what a partial clone lacks.
 */
export function askGit(cwd: string, ...args: string[]) {
  const env = { ...process.env, GIT_ALLOW_PROTOCOL: "" }
  return spawnSync("git", ["-c", "core.fsmonitor=", ...args], { cwd, env, encoding: "utf8" })
}
