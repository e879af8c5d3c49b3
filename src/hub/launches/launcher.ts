import { existsSync, mkdirSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import type { Resumption } from "../../contract/operations/launches.js"
import { SECOND } from "../../core/duration.js"
import type { Environment } from "../../core/environment.js"
import { explainFileError } from "../../core/file-errors.js"
import { uniqueKey } from "../../core/ids.js"
import { nodePath } from "../../core/node-path.js"
import { packagePath } from "../../core/package.js"
import { environmentOf, isStillRunning } from "../../core/processes.js"
import { withoutSessionVariables } from "../../shared/clients/environment.js"
import { FIRST_MESSAGE_VARIABLE, firstMessagePrompt } from "../../shared/clients/first-message.js"
import type { LaunchSpec } from "../../shared/clients/launch-spec.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { type ExecOptions, requireInstalled } from "../system/exec.js"
import type { Call } from "../team/context.js"
import type { Launch, Pane, Program } from "../team/launch-state.js"

const READ_WITHIN = 45 * SECOND

/** The caller's environment. Over MCP it is read from the client's process, which gives its servers only a part. */
export function callerEnvironment({ via, sessions, speaker, dir }: Call, given: Environment | undefined): Environment {
  const client = via === "mcp" ? sessions.of(speaker.id)?.process : null
  const env = withoutSessionVariables((client && environmentOf(client.pid)) ?? given ?? process.env)
  // EARSHOT_DIR may be relative to the caller's folder, so it is replaced by the absolute path.
  return env.EARSHOT_DIR ? { ...env, EARSHOT_DIR: dir ?? undefined } : env
}

/** Where a program runs, and the arguments that the user gives a client. */
export type Invocation = ExecOptions & Pick<Launch, "isAdopted"> & { args?: readonly string[] }

/** The prompt is passed by its message's id, so that its text is in neither the launch file nor the arguments. */
export function launchSpec(program: Program, promptId: string | null, invocation: Invocation): LaunchSpec {
  const { cwd, env, args: given = [] } = invocation
  if (program.client === null)
    return { argv: [requireInstalled("sh", env), "-c", program.command], cwd, env, awaitsTools: false }
  const { promptArgs, namedRunArgs, standaloneArgs, firstMessageVia, promptsBeforeTools } = ADAPTERS[program.client]
  // The prompt goes first, since an option that takes a list would swallow it.
  const args = [...(promptId ? promptArgs(firstMessagePrompt(promptId), promptId) : []), ...given]
  const extra = (invocation.isAdopted ? undefined : standaloneArgs?.(args)) ?? namedRunArgs?.(args) ?? []
  const idIf = (way: typeof firstMessageVia) => (promptId && firstMessageVia === way ? promptId : undefined)
  return {
    argv: [requireInstalled(program.client, env), ...extra, ...args],
    cwd,
    env: { ...env, ...ADAPTERS[program.client].launchVariables, [FIRST_MESSAGE_VARIABLE]: idIf("resource") },
    awaitsTools: Boolean(promptId && promptsBeforeTools),
    input: idIf("stdin"),
  }
}

/** As `launchSpec`, for a program that has run before. */
export function relaunchSpec(program: Program, promptId: string | null, where: Invocation, resumption: Resumption) {
  const first = launchSpec(program, promptId, where)
  if (program.client === null || resumption.isFirstStart) return first
  const [file = "", ...args] = first.argv
  // In tmux the hub can wake every client. A prompt here would race with that wake, and with the conversation's loading.
  const { resumeArgs, launchVariables } = ADAPTERS[program.client]
  const argv = [file, ...(resumeArgs?.(args, { ...resumption, prompt: null }) ?? [])]
  return { cwd: where.cwd, env: { ...where.env, ...launchVariables }, argv, awaitsTools: false }
}

/** `argv` runs the launcher, which waits until `start` has written the file that says what to run. */
export function newLauncher(stateFolder: string) {
  const path = join(stateFolder, "launch", `${uniqueKey()}.json`)
  return {
    argv: [nodePath(), packagePath("dist", "launcher.js"), path],
    async start(spec: LaunchSpec, pane: Pane): Promise<void> {
      // Imported here, to keep it out of the hub's start-up time.
      const { writeAtomically } = await import("../../core/atomic-write.js")
      try {
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
        writeAtomically(path, JSON.stringify(spec), { mode: 0o600, fsync: false })
      } catch (cause) {
        throw explainFileError(cause, stateFolder)
      }
      // The file has the caller's secrets. The launcher deletes it, unless it is ended before it gets that far.
      const giveUpAt = Date.now() + READ_WITHIN
      while (existsSync(path) && isStillRunning(pane.process) && Date.now() < giveUpAt) await delay(20)
      rmSync(path, { force: true })
    },
  }
}
