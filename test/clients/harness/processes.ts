import { readdirSync, readFileSync, readlinkSync } from "node:fs"
import { waitFor } from "./wait.js"

function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}

function processesInThisNetwork(): number[] {
  const network = readlinkSync("/proc/self/ns/net")
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 0 && unlessGone(() => readlinkSync(`/proc/${pid}/ns/net`)) === network)
}

function parentOf(pid: number): number {
  return Number(unlessGone(() => readFileSync(`/proc/${pid}/status`, "utf8"))?.match(/^PPid:\s+(\d+)/m)?.[1])
}

function childrenOf(pid: number): number[] {
  return processesInThisNetwork().filter((candidate) => parentOf(candidate) === pid)
}

export function withDescendants(pid: number): number[] {
  return [pid, ...childrenOf(pid).flatMap(withDescendants)]
}

/** Daemons leave the process tree, but every client hands HOME on to what it starts. */
export function processesWithHome(home: string): number[] {
  return processesInThisNetwork().filter((pid) =>
    unlessGone(() => readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(`HOME=${home}`)),
  )
}

export function processesInGroup(leader: number): number[] {
  const groupOf = (pid: number) =>
    unlessGone(() => readFileSync(`/proc/${pid}/status`, "utf8"))?.match(/^NSpgid:\s+(\d+)/m)?.[1]
  return processesInThisNetwork().filter((pid) => Number(groupOf(pid)) === leader)
}

/** Asks `find` again after each round, since a process may start another as it is killed. */
export async function killAll(find: () => number[]): Promise<void> {
  await waitFor("killed processes to end", () => {
    const pids = find()
    for (const pid of pids) unlessGone(() => process.kill(pid, "SIGKILL"))
    return pids.length === 0
  })
}
