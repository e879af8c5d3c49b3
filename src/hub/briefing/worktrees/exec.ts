import { execFile } from "node:child_process"
import { delimiter } from "node:path"
import { MINUTE } from "../../../core/duration.js"
import type { Environment } from "../../../core/environment.js"
import { EarshotError } from "../../../core/errors.js"
import { oneLine } from "../../../core/text.js"
import { findOnPath } from "../../../core/user-paths.js"
import { withoutSessionVariables } from "../../../shared/clients/environment.js"
import type { Intent } from "./records.js"

// A checkout may run a hook that installs packages.
const LONGEST_RUN = 10 * MINUTE

export interface Outcome {
  ok: boolean
  stdout: string
  /** What went wrong, in the program's own words. */
  complaint: string
}

export function requireInstalled(program: string, env: Environment, hint = `Install ${program}.`): string {
  const path = findOnPath(program, env)
  if (path) return path
  throw new EarshotError("not_installed", `${program} is not on your PATH.`, hint)
}

/** With no shell. Nothing that it prints reaches the caller's terminal. */
export function runTool(program: string, args: string[], where: { cwd: string; env: Environment }): Promise<Outcome> {
  return new Promise((resolve) => {
    const options = { ...where, timeout: LONGEST_RUN, maxBuffer: 256 * 1024 * 1024 }
    execFile(requireInstalled(program, where.env), args, options, (error, stdout, stderr) => {
      const said = oneLine(stderr.trim().slice(-400)).replace(/\.$/, "")
      resolve({ ok: !error, stdout, complaint: said || `it ended with ${error?.signal ?? `status ${error?.code}`}` })
    }).stdin?.end()
  })
}

/** For looking after a worktree later, when the hub's own PATH may not have git or tmux. */
export function environmentFor({ searchPath }: Intent): Environment {
  return {
    ...withoutSessionVariables(process.env),
    PATH: [searchPath, process.env.PATH].filter(Boolean).join(delimiter),
  }
}
