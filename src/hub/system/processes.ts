import { hostname } from "node:os"
import { isRunning, type ProcessId } from "../../core/processes.js"
import { system } from "../../core/system/current.js"
import { trees } from "../../core/system/current-trees.js"

// Telling whether a hub still runs, and ending a program that a hub has started.

export type HubProcess = ProcessId & { machine: string }

let cachedHub: HubProcess | undefined

export function thisHub(): HubProcess {
  const space = system.pidNamespace?.() ?? ""
  cachedHub ??= { ...(processIdOf(process.pid) ?? { pid: process.pid, birth: "" }), machine: `${hostname()} ${space}` }
  return cachedHub
}

/** False for a hub on another machine, of which nothing is known. */
export function hasHubDied({ machine, pid, birth }: HubProcess): boolean {
  return machine === thisHub().machine && (!isRunning(pid) || (processIdOf(pid)?.birth ?? "") !== birth)
}

export function processIdOf(pid: number): ProcessId | null {
  const birth = system.birthOf(pid)
  return birth === null ? null : { pid, birth }
}

/** How a program ended, in words. Null for status 0. */
export function describeExit(status: number | null, signal: NodeJS.Signals | null): string | null {
  return status === 0 ? null : signal ? `was ended by ${signal}` : `exited with status ${status}`
}

/** Ends the program of a hub that was killed. */
export async function killOrphan({ pid, birth }: ProcessId): Promise<void> {
  if (processIdOf(pid)?.birth === birth) await trees.end(pid)
}
