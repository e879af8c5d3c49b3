import { hookFolder, parseHookInput, runHook } from "../agent/hooks/hook.js"
import { isClientsHook } from "../agent/hooks/launched-by.js"
import { SECOND } from "../core/duration.js"
import { errorMessage } from "../core/errors.js"
import type { HookAnswer } from "../shared/clients/adapter.js"
import { hookLogPath, logHookError, stateFolderOf } from "../shared/clients/hook-log.js"
import { getAdapter } from "../shared/clients/registry.js"
import { locateFolder } from "../shared/local/joined-folder.js"
import { print, printStderr } from "./helpers/terminal.js"

// Long enough for a hub to start on a busy machine.
const DEADLINE = 4 * SECOND

/** A hook must never break or stall its client. Whatever goes wrong, it logs why, prints nothing and exits with 0. */
async function hook([client = "", ...flags]: string[]): Promise<never> {
  const as = flags.find((_, index) => flags[index - 1] === "--as")
  const env = as === undefined ? process.env : { ...process.env, EARSHOT_AS: as }
  let dir: string | undefined
  let status = 0
  const giveUp = (why: string): never => {
    logHookError(hookLogPath(dir ?? stateFolderOf(process.cwd(), env), env), client, why)
    return process.exit(0)
  }
  const deadline = setTimeout(() => giveUp(`it gave up after ${DEADLINE / SECOND} s.`), DEADLINE)
  try {
    const adapter = getAdapter(client)
    const input = {
      ...parseHookInput(await readStandardInput()),
      listen: flags.includes("--listen"),
      hold: flags.includes("--hold"),
    }
    if (!isClientsHook(adapter, input, env)) return process.exit(0)
    const cwd = hookFolder(input, env, adapter)
    const location = locateFolder(cwd, env)
    dir = location.dir
    const printJson = (output: object) => print(JSON.stringify(output))
    const answer = async (answer: HookAnswer) => {
      if (!adapter.wakeExitStatus || !("pointer" in answer)) return printJson(adapter.formatHookOutput(input, answer))
      printStderr(answer.pointer)
      status = adapter.wakeExitStatus
    }
    await runHook(
      { adapter, input, env, answer, print: printJson, onListening: () => clearTimeout(deadline) },
      cwd,
      location,
    )
  } catch (cause) {
    giveUp(errorMessage(cause))
  }
  return process.exit(status)
}

async function readStandardInput(): Promise<string> {
  const chunks: Buffer[] = []
  for await (const chunk of process.stdin) chunks.push(chunk)
  return Buffer.concat(chunks).toString()
}

void hook(process.argv.slice(3))
