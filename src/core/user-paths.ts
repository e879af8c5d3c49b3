import { accessSync, constants, statSync } from "node:fs"
import { homedir } from "node:os"
import { delimiter, join } from "node:path"
import type { Environment } from "./environment.js"
import { orNull } from "./errors.js"

export function homeOf(env: Environment): string {
  return env.HOME || homedir()
}

/** The folder for state that belongs to no one team. */
export function userStateFolder(env: Environment): string {
  return join(env.XDG_STATE_HOME || join(homeOf(env), ".local", "state"), "earshot")
}

export function findOnPath(program: string, env: Environment): string | undefined {
  const endings = process.platform === "win32" ? [".exe", ".cmd"] : [""]
  const candidates = (env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .flatMap((folder) => endings.map((ending) => join(folder, program + ending)))
  const isExecutable = (path: string) => orNull(() => accessSync(path, constants.X_OK)) !== null
  return candidates.find((path) => isExecutable(path) && statSync(path, { throwIfNoEntry: false })?.isFile())
}
