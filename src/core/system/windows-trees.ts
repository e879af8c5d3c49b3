import { type ChildProcess, spawn } from "node:child_process"
import { setTimeout as delay } from "node:timers/promises"
import { SECOND } from "../duration.js"
import { listProcesses, withDescendants } from "../processes.js"
import { openLibrary } from "./native.js"
import { spawnProgram } from "./spawn.js"
import type { Trees } from "./trees.js"
import { type Handle, loadKernel, withProcess } from "./windows-kernel.js"

// A tree is a job object. Windows puts whatever a process of the job starts into it too, and ends them all when the
// last handle on the job is closed, as it is when this process is killed. There is no signal that asks a program to end.

const LIMITS = { kind: 9, size: 144, flags: 16, killOnClose: 0x2000 }
const ACCOUNT = { kind: 1, size: 48, activeProcesses: 40 }
const MAY_ASSIGN = 0x101
const GONE_WITHIN = 4 * SECOND

interface JobCalls {
  create(attributes: null, name: null): Handle
  set(job: Handle, kind: number, info: Buffer, size: number): number
  query(job: Handle, kind: number, into: Buffer, size: number, written: null): number
  assign(job: Handle, process: Handle): number
  terminate(job: Handle, status: number): number
}

let calls: JobCalls | undefined

function jobCalls(): JobCalls {
  if (calls) return calls
  const bind = openLibrary("kernel32.dll")
  calls = {
    create: bind("intptr_t CreateJobObjectW(void *, void *)"),
    set: bind("int SetInformationJobObject(intptr_t, int, void *, uint32_t)"),
    query: bind("int QueryInformationJobObject(intptr_t, int, void *, uint32_t, void *)"),
    assign: bind("int AssignProcessToJobObject(intptr_t, intptr_t)"),
    terminate: bind("int TerminateJobObject(intptr_t, uint32_t)"),
  }
  return calls
}

/** By the pid of their leader. */
const jobs = new Map<number, Handle>()

function inNewJob(start: () => ChildProcess): ChildProcess {
  const { create, set, assign } = jobCalls()
  const child = start()
  if (child.pid === undefined) return child
  const [job, limits] = [create(null, null), Buffer.alloc(LIMITS.size)]
  limits.writeUInt32LE(LIMITS.killOnClose, LIMITS.flags)
  set(job, LIMITS.kind, limits, limits.length)
  const join = (pid: number) => withProcess(pid, MAY_ASSIGN, (process) => assign(job, process))
  join(child.pid)
  // Node can't start a program suspended, so it may have started others already.
  for (const pid of withDescendants([child.pid], listProcesses())) join(pid)
  jobs.set(child.pid, job)
  return child
}

function isEmpty(job: Handle): boolean {
  const account = Buffer.alloc(ACCOUNT.size)
  jobCalls().query(job, ACCOUNT.kind, account, account.length, null)
  return account.readUInt32LE(ACCOUNT.activeProcesses) === 0
}

export const windowsTrees: Trees = {
  startProgram: (program, args, where) => inNewJob(() => spawnProgram(program, args, { ...where, windowsHide: true })),

  // cmd.exe runs the line, as it runs npm's scripts.
  startLine: (line, where) =>
    inNewJob(() => spawn(line, { ...where, shell: true, stdio: ["ignore", "pipe", "pipe"], windowsHide: true })),

  async end(leader) {
    // The job of a hub that was killed has ended with it.
    const job = jobs.get(leader)
    if (!job) return
    jobs.delete(leader)
    jobCalls().terminate(job, 1)
    // Until then, their files and folders can't be removed.
    for (const giveUpAt = Date.now() + GONE_WITHIN; !isEmpty(job) && Date.now() < giveUpAt; ) await delay(20)
    loadKernel().closeHandle(job)
  },
}
