import type { ChildProcessWithoutNullStreams } from "node:child_process"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { resolve } from "node:path"
import type { Environment } from "../../core/environment.js"
import { errorCode } from "../../core/errors.js"
import type { ProcessId } from "../../core/processes.js"
import { trees } from "../../core/system/current-trees.js"
import { quoted } from "../../core/text.js"
import { describeExit, processIdOf } from "../system/processes.js"
import { TurnError } from "../turns/turn-error.js"
import type { HostedTurn } from "./driver.js"

// Starting a member's program, and ending it with all that it has started.

const MAX_STDERR_LENGTH = 16_000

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

export async function startProgram(turn: HostedTurn<"command" | "acp">, env: Environment): Promise<Program> {
  const [file = "", ...args] = turn.run.argv
  const cwd = workingDirectory(turn)
  if (!existsSync(cwd)) throw new TurnError("set_up", `its folder ${quoted(turn.run.cwd ?? cwd)} doesn't exist`)
  let child: ChildProcessWithoutNullStreams
  try {
    child = trees.startProgram(file, args, { cwd, env }) as ChildProcessWithoutNullStreams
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
    child.once("exit", (status, signal) => settle(describeExit(status, signal))),
  )
  let ending: Promise<void> | undefined
  const end = () => (ending ??= trees.end(pid))
  // Whatever the program leaves running is killed at once, before its pid can be reused.
  void exited.then(end)
  return { child, id: processIdOf(pid), exited, stderr: () => stderr, end }
}
