import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, readlinkSync } from "node:fs"
import { hostname } from "node:os"
import { setTimeout as delay } from "node:timers/promises"
import { SECOND } from "../../core/duration.js"
import { orNull } from "../../core/errors.js"
import { listProcesses } from "../../core/process-list.js"
import { isRunning, type ProcessId, processInfo } from "../../core/processes.js"

// Telling whether a hub still runs, and ending a program that a hub has started.

const GRACE_PERIOD = 2 * SECOND

export type HubProcess = ProcessId & { machine: string }

let cachedHub: HubProcess | undefined

export function thisHub(): HubProcess {
  // Containers may share a host name, and still each count their processes for themselves.
  const space = existsSync("/proc/self/ns/pid") ? readlinkSync("/proc/self/ns/pid") : ""
  cachedHub ??= { ...(processIdOf(process.pid) ?? { pid: process.pid, birth: "" }), machine: `${hostname()} ${space}` }
  return cachedHub
}

/** False for a hub on another machine, of which nothing is known. */
export function hasHubDied({ machine, pid, birth }: HubProcess): boolean {
  return machine === thisHub().machine && (!isRunning(pid) || (processIdOf(pid)?.birth ?? "") !== birth)
}

export function processIdOf(pid: number): ProcessId | null {
  const info = processInfo(pid)
  return info && { pid, birth: info.birth }
}

/** How a program ended, in words. Null for status 0. */
export function describeExit(status: number | null, signal: NodeJS.Signals | null): string | null {
  return status === 0 ? null : signal ? `was ended by ${signal}` : `exited with status ${status}`
}

/** Ends the program of a hub that was killed. */
export async function killOrphan({ pid, birth }: ProcessId): Promise<void> {
  if (processIdOf(pid)?.birth === birth) await killTree(pid)
}

/** Ends the process group of `leader`, and all that descends from it. */
export async function killTree(leader: number): Promise<void> {
  if (process.platform === "win32")
    return void (await once(spawn("taskkill", ["/pid", String(leader), "/t", "/f"]), "close"))
  if (!signal(-leader, 0)) return
  let tree = listTree(leader, [])
  for (const name of ["SIGTERM", "SIGKILL"] as const) {
    for (const pid of tree) signal(pid, name)
    if (name === "SIGKILL") signal(-leader, name)
    for (const giveUpAt = Date.now() + GRACE_PERIOD; tree.some(isRunning) && Date.now() < giveUpAt; ) await delay(20)
    // The processes may have started others meanwhile.
    tree = listTree(leader, tree.filter(isRunning))
    if (tree.length === 0) return
  }
}

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  return orNull(() => process.kill(pid, name)) ?? false
}

/** The leader's group, and whatever descends from that or from `known`, also in groups of its own. */
function listTree(leader: number, known: readonly number[]): number[] {
  // This hub may itself have been started by an earshot command in the last hub's program.
  const all = listProcesses().filter(({ pid }) => pid !== process.pid)
  const tree = new Set([...known, ...all.filter(({ group }) => group === leader).map(({ pid }) => pid)])
  for (const member of tree) for (const { pid, parent } of all) if (parent === member) tree.add(pid)
  return [...tree].filter(isRunning)
}
