import { execFileSync } from "node:child_process"
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs"
import { basename } from "node:path"
import { errorCode, orNull } from "./errors.js"

// What the system says about other processes: from /proc on Linux, and from ps elsewhere.

/** Identifies a process, even after its pid has been reused. */
export interface ProcessId {
  pid: number
  /** The start time, in the system's own format. */
  birth: string
}

export interface ProcessInfo extends ProcessId {
  parent: number
  argv: string[]
}

const HAS_PROC = existsSync("/proc/self/stat")

/** Empty if the command fails. */
function outputLines(command: string, args: string[]): string[] {
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC" }
  const output = orNull(() =>
    execFileSync(command, args, { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"], env }),
  )
  return output?.trim().split("\n") ?? []
}

/** Null if no such process is running. */
export function processInfo(pid: number): ProcessInfo | null {
  if (!(pid > 0)) return null
  if (!HAS_PROC) return listWithPs(["-p", String(pid)])[0] ?? null
  return orNull(() => {
    const [state, parent, ...rest] = statusFieldsOf(pid)
    // In a container with no init, a process that has exited stays a zombie.
    if (state === "Z") return null
    const argv = readFileSync(`/proc/${pid}/cmdline`, "utf8").replace(/\0+$/, "").split("\0")
    return { pid, parent: Number(parent), birth: rest[17] ?? "", argv }
  })
}

/** The fields that follow the program's name, which may itself hold spaces and brackets. */
function statusFieldsOf(pid: number): string[] {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8")
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ")
}

function listWithPs(selection: string[]): ProcessInfo[] {
  const lines = outputLines("ps", ["-ww", "-o", "pid=,ppid=,lstart=,args=", ...selection])
  return lines.map((line) => {
    const [pid, parent, ...rest] = line.trim().split(/\s+/)
    return { pid: Number(pid), parent: Number(parent), birth: rest.slice(0, 5).join(" "), argv: rest.slice(5) }
  })
}

/** True until the last thread has exited, since the process holds its ports and locks until then. */
export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0)
  } catch (cause) {
    return errorCode(cause) === "EPERM"
  }
  return !HAS_PROC || processInfo(pid) !== null || (orNull(() => readdirSync(`/proc/${pid}/task`).length) ?? 0) > 1
}

/** False as soon as the main thread has exited, since a client that is being torn down does no more work. */
export function isStillRunning({ pid, birth }: ProcessId): boolean {
  // Without /proc only the pid is checked, since every receipt asks this and starting ps is too slow.
  return HAS_PROC ? processInfo(pid)?.birth === birth : isRunning(pid)
}

/** This process's parent, its parent, and so on. */
export function* ancestors(most = 32): Generator<ProcessInfo> {
  for (let next = processInfo(process.ppid), count = 0; next && count < most; next = processInfo(next.parent), count++)
    yield next
}

/** Whether the process runs the named program, either directly or as a Node script. */
export function isProgram({ argv }: ProcessInfo, name: string): boolean {
  const [first = "", ...rest] = argv
  const program = /^node/.test(basename(first)) ? (rest.find((arg) => !arg.startsWith("-")) ?? "") : first
  return basename(program).replace(/\.(exe|[cm]?js)$/, "") === name
}

export function processesOf(name: string): ProcessInfo[] {
  const found = (HAS_PROC ? processesCalled(name) : listWithPs(["-x"])).filter((info) => isProgram(info, name))
  // A child looks like its parent until it has begun to run its own program.
  const isFork = ({ parent, argv }: ProcessInfo) =>
    found.some((other) => other.pid === parent && String(other.argv) === String(argv))
  return found.filter((info) => !isFork(info))
}

function processesCalled(name: string): ProcessInfo[] {
  const isCalled = (pid: string | number) => orNull(() => readFileSync(`/proc/${pid}/comm`, "utf8").trim()) === name
  const found = readdirSync("/proc")
    .filter(isCalled)
    .flatMap((pid) => processInfo(Number(pid)) ?? [])
  // A script that wraps the program has its name too, until `env` has started the interpreter.
  return found.filter(({ pid }) => isCalled(pid))
}

function namesFromLsof(pid: number, ...selection: string[]): string[] {
  const lines = outputLines("lsof", ["-a", "-p", String(pid), ...selection, "-Fn"])
  return lines.filter((line) => line.startsWith("n")).map((line) => line.slice(1))
}

export function workingFolderOf(pid: number): string | null {
  return HAS_PROC ? orNull(() => readlinkSync(`/proc/${pid}/cwd`)) : (namesFromLsof(pid, "-d", "cwd")[0] ?? null)
}

export function openFilesOf(pid: number): string[] {
  if (!HAS_PROC) return namesFromLsof(pid)
  return (orNull(() => readdirSync(`/proc/${pid}/fd`)) ?? []).flatMap(
    (fd) => orNull(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? [],
  )
}

/** The process's variables, or null where the system doesn't show them. */
export function environmentOf(pid: number): Record<string, string> | null {
  const entries = orNull(() => readFileSync(`/proc/${pid}/environ`, "utf8").split("\0"))
  return entries && Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s, 2)))
}

function inputOf(pid: number): string | null {
  return HAS_PROC ? orNull(() => readlinkSync(`/proc/${pid}/fd/0`)) : (namesFromLsof(pid, "-d", "0")[0] ?? null)
}

/** When a key was last pressed in the process's terminal, to within a few seconds. Null if it has no terminal. */
export function lastInputOf(pid: number): number | null {
  const input = inputOf(pid)
  return input && /^\/dev\/(pts|tty)/.test(input) ? orNull(() => statSync(input).atimeMs) : null
}

/** Whether the process gets what is typed at this terminal, such as /dev/pts/3. */
export function isInForegroundOf(target: ProcessId, terminal: string): boolean {
  const { pid } = target
  if (!isStillRunning(target) || inputOf(pid) !== terminal) return false
  if (!HAS_PROC) return /^[^T]+\+/.test(outputLines("ps", ["-o", "stat=", "-p", String(pid)])[0] ?? "")
  const [state, , group, , , foregroundGroup] = orNull(() => statusFieldsOf(pid)) ?? ["T"]
  return state !== "T" && group === foregroundGroup
}

/** Milliseconds since 1970. */
export function startTimeOf({ birth }: ProcessId): number {
  if (!HAS_PROC) return Date.parse(`${birth} UTC`)
  // Linux counts in hundredths of a second since boot.
  return Date.now() - Number.parseFloat(readFileSync("/proc/uptime", "utf8")) * 1000 + Number(birth) * 10
}
