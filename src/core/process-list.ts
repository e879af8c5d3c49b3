import { execFileSync } from "node:child_process"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { orNull } from "./errors.js"

export function listProcesses(): { pid: number; parent: number; group: number }[] {
  const lines = existsSync("/proc/self/stat")
    ? readdirSync("/proc")
        .filter((name) => /^\d+$/.test(name))
        .map(readStat)
    : execFileSync("ps", ["-A", "-o", "pid=,ppid=,pgid="], { encoding: "utf8" }).split("\n")
  return lines.filter(Boolean).map((line) => {
    const [pid = 0, parent = 0, group = 0] = line.trim().split(/\s+/, 3).map(Number)
    return { pid, parent, group }
  })
}

/** The process's stat line, without the name and the state, which stand between the numbers. */
function readStat(pid: string): string {
  return orNull(() => readFileSync(`/proc/${pid}/stat`, "utf8").replace(/\(.*\) \S/s, "")) ?? ""
}
