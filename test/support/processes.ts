import { execFileSync, spawn } from "node:child_process"
import { expect } from "vitest"

export interface ProcessResult {
  status: number | null
  signal: string | null
  stdout: string
  stderr: string
  /** Standard output, parsed as one JSON document. Reading it throws if the output is anything else. */
  readonly json: ReturnType<typeof JSON.parse>
}

export interface LaunchOptions {
  cwd: string
  env: Record<string, string | undefined>
  /** Written to standard input, which is then closed. With no `input`, standard input stays open. */
  input?: string | Uint8Array
}

export type RunningProcess = ReturnType<typeof launch>

/** Starts a program in its own process group, and collects its output. */
export function launch([program, ...args]: string[], { cwd, env, input }: LaunchOptions) {
  const child = spawn(program, args, { cwd, env, detached: true })
  const output = { stdout: "", stderr: "" }
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text
    })
  }
  // A program may end without reading its input.
  child.stdin.on("error", () => {})
  if (input !== undefined) child.stdin.end(input)

  let hasEnded = false
  const ended = new Promise<ProcessResult>((resolve, reject) => {
    child.on("error", reject).on("close", (status, signal) => {
      hasEnded = true
      resolve(Object.defineProperty({ status, signal, ...output }, "json", { get: () => parseStdout(output) }))
    })
  })
  return {
    child,
    ended,
    stdout: () => output.stdout,
    stderr: () => output.stderr,
    hasEnded: () => hasEnded,
    /** Signals the whole process group, as a terminal does, and resolves when the program has ended. */
    kill(signal = "SIGKILL") {
      if (!hasEnded && child.pid) signalIfAlive(-child.pid, signal)
      child.stdout.resume()
      return ended
    },
  }
}

function parseStdout({ stdout, stderr }) {
  try {
    return JSON.parse(stdout)
  } catch {
    throw new Error(`Standard output is not one JSON document:\n${stdout}\nStandard error:\n${stderr}`)
  }
}

/** Lists the running processes, without zombies. */
export function liveProcesses(): { pid: number; parent: number; command: string }[] {
  return execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8", maxBuffer: 2 ** 26 })
    .split("\n")
    .map((line) => /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)$/.exec(line))
    .filter((match) => match && !/^Z(?!.*l)/.test(match[3]))
    .map((match) => ({ pid: Number(match[1]), parent: Number(match[2]), command: match[4] }))
}

export function isAlive(pid: number): boolean {
  return liveProcesses().some((live) => live.pid === pid)
}

export async function killAndWait(pid: number, signal = "SIGKILL"): Promise<void> {
  signalIfAlive(pid, signal)
  await expect.poll(() => isAlive(pid), { message: `process ${pid} is alive` }).toBe(false)
}

export function signalIfAlive(pid: number, signal: string): void {
  try {
    process.kill(pid, signal)
  } catch (error) {
    if (error.code !== "ESRCH") throw error
  }
}
