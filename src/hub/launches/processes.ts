import { setTimeout as delay } from "node:timers/promises"
import { SECOND } from "../../core/duration.js"
import { orNull } from "../../core/errors.js"
import { isStillRunning, type ProcessId, type ProcessInfo, processInfo } from "../../core/processes.js"

const GRACE_PERIOD = 5 * SECOND

/** The process and those that it descends from, nearest first. */
export function* lineageOf({ pid }: ProcessId, most = 32): Generator<ProcessInfo> {
  for (let next = processInfo(pid), count = 0; next && count < most; next = processInfo(next.parent), count++)
    yield next
}

export function descendsFrom(child: ProcessId, ancestor: ProcessId): boolean {
  return isStillRunning(ancestor) && [...lineageOf(child)].some(({ pid }) => pid === ancestor.pid)
}

/** Gives up after a few seconds. */
export async function untilEnded(target: ProcessId): Promise<void> {
  for (const deadline = Date.now() + GRACE_PERIOD; isStillRunning(target) && Date.now() < deadline; ) await delay(25)
}

/** Asks a process to end, and then kills it. `withGroup` includes the group that it leads, or led before it ended. */
export async function endProcess(target: ProcessId, { withGroup = false } = {}): Promise<void> {
  const holder = processInfo(target.pid)
  if (holder ? holder.birth !== target.birth : !withGroup) return
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    orNull(() => process.kill(withGroup ? -target.pid : target.pid, signal))
    await untilEnded(target)
    if (!withGroup && !isStillRunning(target)) return
  }
}
