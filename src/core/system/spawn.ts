import type { ChildProcess, SpawnOptions } from "node:child_process"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { basename, dirname, resolve } from "node:path"
import crossSpawn from "cross-spawn"
import { findOnPath } from "../user-paths.js"
import { isWindows } from "./platform.js"

/** Like Node's `spawn`, which on Windows starts neither npm's .cmd shims nor a script with a #! line. */
export function spawnProgram(program: string, args: readonly string[], options: SpawnOptions): ChildProcess {
  return crossSpawn(isWindows() ? locate(program, options) : program, args, options)
}

/** Windows would look in the working folder first, where a cloned repository or an agent may have put a program. */
function locate(program: string, { cwd = ".", env = process.env }: SpawnOptions): string {
  const path = resolve(String(cwd), program)
  const found =
    basename(program) === program
      ? findOnPath(program, env)
      : (findOnPath(basename(path), { PATH: dirname(path) }) ?? (existsSync(path) && path))
  if (found) return found
  throw Object.assign(new Error(`spawn ${program} ENOENT`), { code: "ENOENT" })
}

/** Runs a program with no input, to its end. Rejects only if it can't be started. */
export async function captureProgram(program: string, args: readonly string[], options: SpawnOptions) {
  const child = spawnProgram(program, args, { ...options, stdio: "pipe", windowsHide: true })
  const printed = { stdout: "", stderr: "" }
  for (const name of ["stdout", "stderr"] as const)
    child[name]?.setEncoding("utf8").on("data", (chunk: string) => {
      printed[name] += chunk
    })
  child.stdin?.on("error", () => {}).end()
  // What a launcher has started holds the pipes open after the launcher was ended for taking too long.
  child.once("exit", () => child.killed && [child.stdout, child.stderr].map((stream) => stream?.destroy()))
  const [status, signal] = (await once(child, "close")) as [number | null, NodeJS.Signals | null]
  return { status, signal, ...printed }
}
