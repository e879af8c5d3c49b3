import { execFile } from "node:child_process"
import type { Window } from "../../../../contract/signal.js"
import { SECOND } from "../../../../core/duration.js"
import { errorCode } from "../../../../core/errors.js"
import { ancestors, isProgram, type ProcessId, type ProcessInfo, processInfo } from "../../../../core/processes.js"
import type { Environment } from "../../adapter.js"

// Helpers for finding a client's process, and for running a program in its environment.

const SHELLS = ["sh", "bash", "dash", "zsh", "fish"]

/** The nearest ancestor that runs this program. By default only two processes, such as shells, may be in between. */
export function findParent(name: string, depth = 3): ProcessInfo | null {
  for (const ancestor of ancestors(depth)) if (isProgram(ancestor, name)) return ancestor
  return null
}

/** The process whose id is in a client's variable. One that has ended is returned too, lest it pass for an unknown one. */
export function processNamedBy(variable: string | undefined): ProcessId | null {
  const pid = Number(variable)
  return Number.isInteger(pid) && pid > 0 ? (processInfo(pid) ?? { pid, birth: "ended" }) : null
}

/** Whether this program started the current process directly or through a shell, and not through another program. */
export function isStartedBy(name: string): boolean {
  for (const ancestor of ancestors(3))
    if (!SHELLS.some((shell) => isProgram(ancestor, shell))) return isProgram(ancestor, name)
  return false
}

/** `variables` names those that the adapter needs later, to inspect or wake the window. The hub stores them. */
export function describeWindow(
  process: ProcessId | null,
  env: Environment,
  isHeadless = false,
  variables: readonly string[] = [],
): Window {
  const kept = ["HOME", ...variables].flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]]))
  const id = process && { pid: process.pid, birth: process.birth }
  return { process: id, name: env.EARSHOT_AS || undefined, isHeadless, env: Object.fromEntries(kept) }
}

/** Runs a program, with no shell, in a session's own environment. */
export function runProgram(program: string, args: string[], env: Environment): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { env, timeout: 15 * SECOND, encoding: "utf8" }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout)
      if (errorCode(error) === "ENOENT") return reject(new Error(`${program} is not on its PATH`))
      reject(new Error(`${program} failed (${stderr.trim() || error.code || error.signal})`))
    }).stdin?.end()
  })
}
