import { execFile } from "node:child_process"
import type { Window } from "../../../../contract/signal.js"
import { SECOND } from "../../../../core/duration.js"
import { errorCode } from "../../../../core/errors.js"
import { ancestors, isProgram, type ProcessInfo } from "../../../../core/processes.js"
import type { Environment } from "../../adapter.js"

// A client's process, and the environment in which it runs.

const SHELLS = ["sh", "bash", "dash", "zsh", "fish"]

/** The client that started this hook or server, with at most a shell or two in between. */
export function findParent(name: string): ProcessInfo | null {
  for (const ancestor of ancestors(3)) if (isProgram(ancestor, name)) return ancestor
  return null
}

/** Whether this program has started the process itself, and not through another program that its agent ran. */
export function isStartedBy(name: string): boolean {
  for (const ancestor of ancestors(3))
    if (!SHELLS.some((shell) => isProgram(ancestor, shell))) return isProgram(ancestor, name)
  return false
}

export function describeWindow(
  process: ProcessInfo | null,
  env: Environment,
  isHeadless: boolean,
  variables: readonly string[],
): Window {
  return {
    process: process && { pid: process.pid, birth: process.birth },
    name: env.EARSHOT_AS || undefined,
    isHeadless,
    env: Object.fromEntries(
      ["HOME", ...variables].flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]])),
    ),
  }
}

/** Runs a program, with no shell, in a session's own environment. */
export function runProgram(program: string, args: string[], env: Environment): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { env, timeout: 15 * SECOND, encoding: "utf8" }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout)
      reject(
        new Error(
          errorCode(error) === "ENOENT"
            ? `${program} is not on its PATH`
            : `${program} failed (${stderr.trim() || error.code || error.signal})`,
        ),
      )
    }).stdin?.end()
  })
}
