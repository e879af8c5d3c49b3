import { statSync } from "node:fs"
import { errorCode, orNull } from "./errors.js"
import { system } from "./system/current.js"
import type { ListedProcess, ProcessId, ProcessInfo } from "./system/system.js"
import { isTerminal } from "./system/unix.js"

// What the system says about other processes, in the same form on each system.

export type { ProcessId, ProcessInfo }

export const { listProcesses, workingFolderOf, openFilesOf, environmentOf, lacksTerminal } = system

/** Null if no such process is running. */
export function processInfo(pid: number): ProcessInfo | null {
  return pid > 0 ? system.processInfo(pid) : null
}

/** True until the last thread has exited, since the process holds its ports and locks until then. */
export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0)
  } catch (cause) {
    return errorCode(cause) === "EPERM"
  }
  return pid > 0 && !system.isZombie?.(pid)
}

/** False as soon as the main thread has exited, since a client that is being torn down does no more work. */
export function isStillRunning({ pid, birth }: ProcessId): boolean {
  return pid > 0 && system.birthOf(pid) === birth
}

/** This process's parent, its parent, and so on. */
export function* ancestors(most = 32): Generator<ProcessInfo> {
  let next = processInfo(processInfo(process.pid)?.parent ?? 0)
  for (let count = 0; next && count < most; next = processInfo(next.parent), count++) yield next
}

/** Whether the process runs the named program, either directly or as a Node script. */
export function isProgram({ argv }: ProcessInfo, name: string): boolean {
  const [first = "", ...rest] = argv
  const isNode = system.commandNames(first).some((command) => command.startsWith("node"))
  return system.commandNames(isNode ? (rest.find((arg) => !arg.startsWith("-")) ?? "") : first).includes(name)
}

/** The processes of a native program. A Node script of the same name, which only starts it, is not among them. */
export function processesOf(name: string): ProcessInfo[] {
  const found = system.processesCalled(name).filter((info) => isProgram(info, name))
  // A child looks like its parent until it has begun to run its own program, and a program may start itself as a helper.
  return found.filter((info) => !found.some((other) => other.pid === info.parent))
}

/** Whether the system shows which terminal a process reads, and when. Windows doesn't. */
export const SHOWS_TERMINALS = system.terminals !== undefined

/** When a key was last pressed in the process's terminal, to within a few seconds. Null if it has none, and on Windows. */
export function lastInputOf(pid: number): number | null {
  const input = system.terminals?.inputOf(pid)
  return isTerminal(input) ? orNull(() => statSync(input).atimeMs) : null
}

/** Whether the process gets what is typed at this terminal, such as /dev/pts/3. */
export function isInForegroundOf(target: ProcessId, terminal: string): boolean {
  const { terminals } = system
  return isStillRunning(target) && terminals?.inputOf(target.pid) === terminal && terminals.isInForeground(target.pid)
}

/** Milliseconds since 1970. */
export function startTimeOf({ birth }: ProcessId): number {
  return system.timeOfBirth(birth)
}

/** These processes, and all of the list that descend from them. */
export function withDescendants(pids: readonly number[], list: readonly ListedProcess[]): Set<number> {
  const tree = new Set(pids)
  for (const member of tree) for (const { pid, parent } of list) if (parent === member) tree.add(pid)
  return tree
}
