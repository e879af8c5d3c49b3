import { accessSync, constants, statSync } from "node:fs"
import { homedir } from "node:os"
import { delimiter, join } from "node:path"
import type { Environment } from "./environment.js"
import { EarshotError, orNull } from "./errors.js"
import { isWindows } from "./system/platform.js"

/** Git Bash sets HOME on Windows too, but the clients don't go by it. */
export const HOME_VARIABLE = isWindows() ? "USERPROFILE" : "HOME"

/** On Windows, `process.env` ignores letter case, but a copy of it doesn't, and has `Path` for `PATH`. */
export function variableOf(env: Environment, name: string): string | undefined {
  if (!isWindows()) return env[name]
  return env[name] ?? Object.entries(env).find(([other]) => other.toUpperCase() === name.toUpperCase())?.[1]
}

export function homeOf(env: Environment): string {
  return variableOf(env, HOME_VARIABLE) || homedir()
}

/** The folder for state that belongs to no one team. */
export function userStateFolder(env: Environment): string {
  return join(env.XDG_STATE_HOME || join(homeOf(env), ".local", "state"), "earshot")
}

export function searchPathOf(env: Environment): string {
  return variableOf(env, "PATH") ?? ""
}

export function findOnPath(program: string, env: Environment): string | undefined {
  // Beside its .cmd shim, npm puts a script with no ending, which only Git Bash can run.
  const endings = isWindows() && !/\.(com|exe|bat|cmd)$/i.test(program) ? [".com", ".exe", ".bat", ".cmd"] : [""]
  const candidates = searchPathOf(env)
    .split(delimiter)
    .map((folder) => (isWindows() ? folder.replaceAll('"', "") : folder))
    .filter(Boolean)
    .flatMap((folder) => endings.map((ending) => join(folder, program + ending)))
  const isExecutable = (path: string) => orNull(() => accessSync(path, constants.X_OK)) !== null
  // The alias of a program from Microsoft's store can be started, but not looked at.
  return candidates.find((path) => isExecutable(path) && orNull(() => statSync(path).isFile()) !== false)
}

export function requireOnPath(program: string, env: Environment, hint = `Install ${program}.`): string {
  const path = findOnPath(program, env)
  if (path) return path
  throw new EarshotError("not_installed", `${program} is not on your PATH.`, hint)
}
