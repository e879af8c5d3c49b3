import { spawnSync } from "node:child_process"
import { packagePath } from "../../core/package.js"
import { findOnPath } from "../../core/user-paths.js"

/**
 * Runs a git command that only reads the index or the refs. An agent can edit the repository's config, so git neither
 * runs the file monitor that it names, nor fetches what a partial clone lacks.
 */
export function askGit(cwd: string, ...args: string[]) {
  const env = { ...process.env, GIT_ALLOW_PROTOCOL: "" }
  return spawnSync(gitProgram(), ["-c", "core.fsmonitor=", ...args], { cwd, env, encoding: "utf8", windowsHide: true })
}

/**
 * Always a full path, since for a bare name Windows would run a git.exe that lies in the repository. Where git is not
 * installed, it names no file, so that starting it fails with ENOENT.
 */
export function gitProgram(): string {
  return findOnPath("git", process.env) ?? packagePath("git")
}
