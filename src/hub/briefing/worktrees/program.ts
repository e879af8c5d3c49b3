import { mkdirSync } from "node:fs"
import { dirname, join } from "node:path"
import type { Environment } from "../../../core/environment.js"
import { EarshotError } from "../../../core/errors.js"
import { explainFileError } from "../../../core/file-errors.js"
import { uniqueKey } from "../../../core/ids.js"
import { packagePath } from "../../../core/package.js"
import { environmentOf } from "../../../core/processes.js"
import { quoted } from "../../../core/text.js"
import { withoutSessionVariables } from "../../../shared/clients/environment.js"
import { FIRST_MESSAGE_VARIABLE, firstMessagePrompt } from "../../../shared/clients/first-message.js"
import type { LaunchSpec } from "../../../shared/clients/launch-spec.js"
import { ADAPTERS, getAdapter } from "../../../shared/clients/registry.js"
import type { Call } from "../../team/context.js"
import { type ExecOptions, exec, requireInstalled } from "./exec.js"
import { checkProgramLimit, resolveCommand } from "./permissions.js"
import type { Program } from "./records.js"

/** The caller's environment. Over MCP it is read from the client's process, which gives its servers only a part. */
export function callerEnvironment({ via, sessions, speaker, dir }: Call, given: Environment | undefined): Environment {
  const client = via === "mcp" ? sessions.of(speaker.id)?.process : null
  const env = withoutSessionVariables((client && environmentOf(client.pid)) ?? given ?? process.env)
  // EARSHOT_DIR may be relative to the caller's folder, so it is replaced by the absolute path.
  return env.EARSHOT_DIR ? { ...env, EARSHOT_DIR: dir ?? undefined } : env
}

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

  await checkProgramLimit(call)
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

/** The prompt is passed by its message's id, so that its text is in neither the launch file nor the arguments. */
export function launchSpec(program: Program, promptId: string | null, { cwd, env }: ExecOptions): LaunchSpec {
  if (program.client === null)
    return { argv: [requireInstalled("sh", env), "-c", program.command], cwd, env, awaitsTools: false }
  const { promptArgs, namedRunArgs, firstMessageVia, promptsBeforeTools } = ADAPTERS[program.client]
  const args = promptId ? promptArgs(firstMessagePrompt(promptId), promptId) : []
  const idIf = (way: typeof firstMessageVia) => (promptId && firstMessageVia === way ? promptId : undefined)
  return {
    argv: [requireInstalled(program.client, env), ...(namedRunArgs?.(args) ?? []), ...args],
    cwd,
    env: { ...env, [FIRST_MESSAGE_VARIABLE]: idIf("resource") },
    awaitsTools: Boolean(promptId && promptsBeforeTools),
    input: idIf("stdin"),
  }
}

/** `argv` runs the launcher, which waits until `start` has written the file that says what to run. */
export function newLauncher(stateFolder: string): { argv: string[]; start(spec: LaunchSpec): Promise<void> } {
  const path = join(stateFolder, "launch", `${uniqueKey()}.json`)
  return {
    argv: [process.execPath, packagePath("dist", "launcher.js"), path],
    async start(spec) {
      // Imported here, to keep it out of the hub's start-up time.
      const { writeAtomically } = await import("../../../core/atomic-write.js")
      try {
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
        writeAtomically(path, JSON.stringify(spec), { mode: 0o600, fsync: false })
      } catch (cause) {
        throw explainFileError(cause, stateFolder)
      }
    },
  }
}
