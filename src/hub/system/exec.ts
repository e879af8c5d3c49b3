import { execFile } from "node:child_process"
import { delimiter } from "node:path"
import { MINUTE } from "../../core/duration.js"
import type { Environment } from "../../core/environment.js"
import { EarshotError } from "../../core/errors.js"
import { isWindows } from "../../core/system/platform.js"
import { oneLine } from "../../core/text.js"
import { requireOnPath } from "../../core/user-paths.js"
import { withoutSessionVariables } from "../../shared/clients/environment.js"

// This is long because a checkout may run a git hook that installs packages.
const TIMEOUT = 10 * MINUTE

export interface ExecOptions {
  cwd: string
  env: Environment
}

export interface ExecResult {
  ok: boolean
  /** Null if it was ended by a signal, or could not be started. */
  status: number | null
  stdout: string
  /** The end of the program's standard error, or else how it ended. */
  error: string
}

export function requireInstalled(program: string, env: Environment, hint?: string): string {
  // The tmux of MSYS2 or Cygwin counts processes in its own way, and gives a Windows program no console.
  if (program === "tmux" && isWindows())
    throw new EarshotError(
      "not_installed",
      "starting an agent in the background needs tmux, which Windows doesn't have.",
      "Use earshot inside WSL for that. Here, start each agent in a terminal of its own, with earshot run.",
    )
  return requireOnPath(program, env, hint)
}

/** Runs a program without a shell, and captures its output. A failure is a result, not an exception. */
export function exec(program: string, args: string[], where: ExecOptions, input?: string): Promise<ExecResult> {
  return new Promise((resolve) => {
    const options = { ...where, timeout: TIMEOUT, maxBuffer: 256 * 1024 * 1024, windowsHide: true }
    execFile(requireInstalled(program, where.env), args, options, (failure, stdout, stderr) => {
      const message = oneLine(stderr.trim().slice(-400)).replace(/\.$/, "")
      resolve({
        ok: !failure,
        status: !failure ? 0 : typeof failure.code === "number" ? failure.code : null,
        stdout,
        error: message || `it ended with ${failure?.signal ?? `status ${failure?.code}`}`,
      })
    })
      .stdin?.on("error", () => {})
      .end(input)
  })
}

/** For later commands on a worktree or a pane. The hub's own PATH may lack git or tmux, so the creator's is added. */
export function environmentFor({ searchPath }: { searchPath: string }): Environment {
  const PATH = [searchPath, process.env.PATH].filter(Boolean).join(delimiter)
  return { ...withoutSessionVariables(process.env), PATH }
}
