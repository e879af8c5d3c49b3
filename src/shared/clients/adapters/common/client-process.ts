import type { Window } from "../../../../contract/signal.js"
import { SECOND } from "../../../../core/duration.js"
import { errorCode, errorMessage } from "../../../../core/errors.js"
import { ancestors, isProgram, type ProcessId, type ProcessInfo, processInfo } from "../../../../core/processes.js"
import { HOME_VARIABLE, variableOf } from "../../../../core/user-paths.js"
import type { Environment } from "../../adapter.js"

// Helpers for finding a client's process, and for running a program in its environment.

const SHELLS = ["sh", "bash", "dash", "zsh", "fish", "cmd", "pwsh", "powershell"]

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
  const kept = [HOME_VARIABLE, ...variables]
    .map((name) => [name, variableOf(env, name)])
    .filter(([, value]) => value !== undefined)
  const id = process && { pid: process.pid, birth: process.birth }
  return { process: id, name: env.EARSHOT_AS || undefined, isHeadless, env: Object.fromEntries(kept) }
}

/** Runs a program, with no shell, in a session's own environment. */
export async function runProgram(program: string, args: string[], env: Environment): Promise<string> {
  const { captureProgram } = await import("../../../../core/system/spawn.js")
  const { status, signal, stdout, stderr } = await captureProgram(program, args, { env, timeout: 15 * SECOND }).catch(
    (cause) => {
      const code = errorCode(cause)
      throw new Error(
        code === "ENOENT" ? `${program} is not on its PATH` : `${program} failed (${code || errorMessage(cause)})`,
      )
    },
  )
  if (status === 0) return stdout
  throw new Error(`${program} failed (${stderr.trim() || status || signal})`)
}
