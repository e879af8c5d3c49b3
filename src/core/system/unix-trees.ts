import { spawn } from "node:child_process"
import { setTimeout as delay } from "node:timers/promises"
import { SECOND } from "../duration.js"
import { orNull } from "../errors.js"
import { isRunning, listProcesses, withDescendants } from "../processes.js"
import { requireOnPath } from "../user-paths.js"
import type { Trees } from "./trees.js"

// A tree is a process group, and whatever descends from that.

const GRACE_PERIOD = 2 * SECOND

// The line runs beside a watchdog, which reads a pipe that only this process holds open. So the group ends even if
// this process is killed.
const WRAPPER = '(read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$0" -c "$1" 2>&1 3<&-'

export const unixTrees: Trees = {
  startProgram: (program, args, where) => spawn(program, args, { ...where, detached: true }),

  startLine(line, { cwd, env }) {
    const sh = requireOnPath("sh", env)
    return spawn(sh, ["-c", WRAPPER, sh, line], {
      cwd,
      env: { ...env, PWD: cwd },
      detached: true,
      stdio: ["ignore", "pipe", "ignore", "pipe"],
    })
  },

  async end(leader) {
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
  },
}

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  return orNull(() => process.kill(pid, name)) ?? false
}

/** The leader's group, and whatever descends from that or from `known`, also in groups of its own. */
function listTree(leader: number, known: readonly number[]): number[] {
  // A hub may itself have been started by an earshot command in the last hub's program.
  const all = listProcesses().filter(({ pid }) => pid !== process.pid)
  const members = [...known, ...all.filter(({ group }) => group === leader).map(({ pid }) => pid)]
  return [...withDescendants(members, all)].filter(isRunning)
}
