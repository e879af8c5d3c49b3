import type { Environment } from "../../core/environment.js"
import { EarshotError } from "../../core/errors.js"
import { quoted } from "../../core/text.js"
import { ADAPTERS, getAdapter } from "../../shared/clients/registry.js"
import { type ExecOptions, exec, requireInstalled } from "../system/exec.js"
import type { Call } from "../team/context.js"
import type { Program } from "../team/launch-state.js"
import { resolveCommand } from "./permissions.js"

export async function resolveProgram(
  call: Call,
  { command, ...given }: { agent?: string; command?: string },
  env: Environment,
): Promise<Program | null> {
  const agent = given.agent === undefined ? undefined : getAdapter(given.agent, "invalid_input").name
  if (agent && command) throw new EarshotError("invalid_input", "give an agent or a command, not both.")
  const program = agent
    ? { client: agent, command: null }
    : command && { client: null, command: await resolveCommand(call, command) }
  if (!program) return null

  requireInstalled("tmux", env, "Install tmux. With no agent and no command, a worktree needs none.")
  if (agent) requireInstalled(agent, env, `Install ${ADAPTERS[agent].title}, or choose another agent.`)
  return program
}

/** Checks only a line that begins with a plain word. Anything else is left to the shell. */
export async function requireCommandExists(line: string, where: ExecOptions): Promise<void> {
  const word = /^\s*([\w./+-]+)(\s|$)/.exec(line)?.[1]
  if (!word || (await exec("sh", ["-c", 'command -v -- "$1"', "sh", word], where)).ok) return
  throw new EarshotError(
    "not_installed",
    `the command ${quoted(word)} is neither on your PATH nor a program in the new worktree.`,
    "A worktree has only what is committed.",
  )
}
