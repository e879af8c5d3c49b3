import { readdirSync, readFileSync, readlinkSync } from "node:fs"
import { orNull } from "../errors.js"
import type { ProcessInfo, System } from "./system.js"
import { commandNames, isTerminal, variablesIn } from "./unix.js"

const read = (pid: number | string, file: string) => orNull(() => readFileSync(`/proc/${pid}/${file}`, "utf8"))
const readLink = (pid: number | string, link: string) => orNull(() => readlinkSync(`/proc/${pid}/${link}`))
const list = (folder: string) => orNull(() => readdirSync(`/proc/${folder}`)) ?? []
const allPids = () => list("").map(Number).filter(Boolean)

function statusOf(pid: number) {
  const stat = read(pid, "stat")
  if (!stat) return null
  // The fields follow the program's name, which may itself hold spaces and brackets.
  const [state, parent, group, , , foregroundGroup, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ")
  return { state, parent: Number(parent), group: Number(group), foreground: Number(foregroundGroup), birth: rest[13] }
}

function processInfo(pid: number): ProcessInfo | null {
  const status = statusOf(pid)
  const words = status?.state === "Z" ? null : read(pid, "cmdline")
  if (!status?.birth || words === null) return null
  return { pid, parent: status.parent, birth: status.birth, argv: words.replace(/\0+$/, "").split("\0") }
}

export const linux: System = {
  processInfo,
  birthOf(pid) {
    const status = statusOf(pid)
    return status?.state === "Z" ? null : (status?.birth ?? null)
  },
  // Linux counts in hundredths of a second since boot.
  timeOfBirth: (birth) =>
    Date.now() - Number.parseFloat(readFileSync("/proc/uptime", "utf8")) * 1000 + Number(birth) * 10,

  listProcesses: () =>
    allPids().flatMap((pid) => {
      const status = statusOf(pid)
      return status ? { pid, parent: status.parent, group: status.group } : []
    }),
  processesCalled(name) {
    const isCalled = (pid: number) => read(pid, "comm")?.trim() === name
    const found = allPids()
      .filter(isCalled)
      .flatMap((pid) => processInfo(pid) ?? [])
    // A script that wraps the program has its name too, until `env` has started the interpreter.
    return found.filter(({ pid }) => isCalled(pid))
  },
  commandNames,

  workingFolderOf: (pid) => readLink(pid, "cwd"),
  environmentOf(pid) {
    const entries = read(pid, "environ")
    return entries === null ? null : variablesIn(entries.split("\0"))
  },
  openFilesOf: (pid) => list(`${pid}/fd`).flatMap((fd) => readLink(pid, `fd/${fd}`) ?? []),
  // A process that is turning into a daemon has left its terminal before it closes its input.
  lacksTerminal: (pid) => !isTerminal(readLink(pid, "fd/0")) || statusOf(pid)?.foreground === -1,
  terminals: {
    inputOf: (pid) => readLink(pid, "fd/0"),
    isInForeground(pid) {
      const status = statusOf(pid)
      return status !== null && status.state !== "T" && status.group === status.foreground
    },
  },

  // In a container with no init, a process that has exited stays a zombie.
  isZombie: (pid) => statusOf(pid)?.state === "Z" && list(`${pid}/task`).length <= 1,
  pidNamespace: () => readLink("self", "ns/pid") ?? "",
  rawArguments: () => orNull(() => readFileSync("/proc/self/cmdline")),
}
