import { mkdirSync, renameSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import type { ClientName } from "../../../contract/client-names.js"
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
import { ADAPTERS } from "../../../shared/clients/registry.js"
import type { Call } from "../../team/context.js"
import { requireInstalled, runTool } from "./exec.js"
import { allowedCommand, requireRoomForProgram } from "./permissions.js"

export type Program = { client: ClientName; command: null } | { client: null; command: string }

/** As if the caller had started it. Clients hand their MCP servers only part of what they were started with. */
export function callersEnvironment({ via, sessions, speaker, dir }: Call, given: Environment | undefined): Environment {
  const window = via === "mcp" ? sessions.of(speaker.id)?.process : null
  const env = withoutSessionVariables((window && environmentOf(window.pid)) ?? given ?? process.env)
  // It may be relative to where the caller stands.
  return env.EARSHOT_DIR ? { ...env, EARSHOT_DIR: dir ?? undefined } : env
}

export async function chosenProgram(
  call: Call,
  { agent, command }: { agent?: ClientName; command?: string },
  env: Environment,
): Promise<Program | null> {
  if (agent && command) throw new EarshotError("invalid_input", "give an agent or a command, not both.")
  const program = agent
    ? { client: agent, command: null }
    : command && { client: null, command: await allowedCommand(call, command) }
  if (!program) return null

  await requireRoomForProgram(call)
  requireInstalled("tmux", env, "Install tmux. With no agent and no command, a worktree needs none.")
  if (agent) requireInstalled(agent, env, `Install ${ADAPTERS[agent].title}, or choose another agent.`)
  return program
}

/** Only where the line begins with a plain word. The rest is the shell's to make sense of. */
export async function refuseMissingCommand(line: string, where: { cwd: string; env: Environment }): Promise<void> {
  const word = /^\s*([\w./+-]+)(\s|$)/.exec(line)?.[1]
  if (!word || (await runTool("sh", ["-c", 'command -v -- "$1"', "sh", word], where)).ok) return
  throw new EarshotError(
    "not_installed",
    `the command ${quoted(word)} is neither on your PATH nor a program in the new worktree.`,
    "A worktree has only what is committed.",
  )
}

/** `first` is the id of the message that holds the prompt. Its words are in neither the ticket nor the arguments. */
export function ticketFor(
  program: Program,
  first: string | null,
  { cwd, env }: Pick<LaunchSpec, "cwd" | "env">,
): LaunchSpec {
  if (program.client === null)
    return { argv: [requireInstalled("sh", env), "-c", program.command], cwd, env, awaitsTools: false }
  const { promptArgs, namedRunArgs, firstMessageVia, promptsBeforeTools } = ADAPTERS[program.client]
  const args = first ? promptArgs(firstMessagePrompt(first), first) : []
  const idIf = (way: typeof firstMessageVia) => (first && firstMessageVia === way ? first : undefined)
  return {
    argv: [requireInstalled(program.client, env), ...(namedRunArgs?.(args) ?? []), ...args],
    cwd,
    env: { ...env, [FIRST_MESSAGE_VARIABLE]: idIf("resource") },
    awaitsTools: Boolean(first && promptsBeforeTools),
    input: idIf("stdin"),
  }
}

/** `argv` does nothing until it is given its ticket. */
export function newLauncher(stateFolder: string): { argv: string[]; start(ticket: LaunchSpec): void } {
  const path = join(stateFolder, "launch", `${uniqueKey()}.json`)
  return {
    argv: [process.execPath, packagePath("dist", "launcher.js"), path],
    start(ticket) {
      try {
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
        writeFileSync(`${path}.new`, JSON.stringify(ticket), { mode: 0o600 })
        renameSync(`${path}.new`, path)
      } catch (cause) {
        throw explainFileError(cause, stateFolder)
      }
    },
  }
}
