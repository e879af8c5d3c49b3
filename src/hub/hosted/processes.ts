import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, readlinkSync } from "node:fs"
import { hostname } from "node:os"
import { resolve } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import { SECOND } from "../../core/duration.js"
import type { Environment } from "../../core/environment.js"
import { errorCode, orNull } from "../../core/errors.js"
import { listProcesses } from "../../core/process-list.js"
import { isRunning, type ProcessId, processInfo } from "../../core/processes.js"
import { quoted } from "../../core/text.js"
import type { TurnHost } from "../team/turn-state.js"
import { TurnError } from "../turns/turn-error.js"
import type { HostedTurn } from "./driver.js"

// Starting a member's program, and ending it with all that it has started.

const GRACE_PERIOD = 2 * SECOND
const MAX_STDERR_LENGTH = 16_000

let cachedHub: TurnHost["hub"] | undefined

export function thisHub(): TurnHost["hub"] {
  // Containers may share a host name, and still each count their processes for themselves.
  const space = existsSync("/proc/self/ns/pid") ? readlinkSync("/proc/self/ns/pid") : ""
  cachedHub ??= { ...(processIdOf(process.pid) ?? { pid: process.pid, birth: "" }), machine: `${hostname()} ${space}` }
  return cachedHub
}

/** False for a hub on another machine, of which nothing is known. */
export function hasHubDied({ machine, pid, birth }: TurnHost["hub"]): boolean {
  return machine === thisHub().machine && (!isRunning(pid) || (processIdOf(pid)?.birth ?? "") !== birth)
}

function processIdOf(pid: number): ProcessId | null {
  const info = processInfo(pid)
  return info && { pid, birth: info.birth }
}

export interface Program {
  child: ChildProcessWithoutNullStreams
  id: ProcessId | null
  /** How the program ended, in words. Null for status 0. */
  exited: Promise<string | null>
  /** The end of its standard error. */
  stderr(): string
  end(): Promise<void>
}

export function workingDirectory({ root, run }: HostedTurn<"command" | "acp">): string {
  return resolve(root, run.cwd ?? ".")
}

/** Starts the program as the leader of a new process group. */
export async function startProgram(turn: HostedTurn<"command" | "acp">, env: Environment): Promise<Program> {
  const [file = "", ...args] = turn.run.argv
  const cwd = workingDirectory(turn)
  if (!existsSync(cwd)) throw new TurnError("set_up", `its folder ${quoted(turn.run.cwd ?? cwd)} doesn't exist`)
  let child: ChildProcessWithoutNullStreams
  try {
    child = spawn(file, args, { cwd, env, detached: process.platform !== "win32", windowsHide: true })
    await once(child, "spawn")
  } catch (cause) {
    const code = errorCode(cause)
    const why = { ENOENT: "was not found", EACCES: "is not executable (chmod +x mends that)" }[code]
    throw new TurnError("set_up", `its program ${quoted(file)} ${why ?? `can't be started (${code})`}`)
  }
  const pid = child.pid as number
  let stderr = ""
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    stderr = (stderr + chunk).slice(-MAX_STDERR_LENGTH)
  })
  // A program may exit without reading its input.
  child.stdin.on("error", () => {})
  const exited = new Promise<string | null>((settle) =>
    child.once("exit", (status, signal) =>
      settle(status === 0 ? null : signal ? `was ended by ${signal}` : `exited with status ${status}`),
    ),
  )
  let ending: Promise<void> | undefined
  const end = () => (ending ??= killTree(pid))
  // Whatever the program leaves running is killed at once, before its pid can be reused.
  void exited.then(end)
  return { child, id: processIdOf(pid), exited, stderr: () => stderr, end }
}

/** Ends the program of a hub that was killed. */
export async function killOrphan({ pid, birth }: ProcessId): Promise<void> {
  if (processIdOf(pid)?.birth === birth) await killTree(pid)
}

async function killTree(leader: number): Promise<void> {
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
