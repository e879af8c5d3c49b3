import { EarshotError } from "../../core/errors.js"
import { isProgram, processInfo } from "../../core/processes.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import type { Context } from "./context.js"
import { isOnThisMachine } from "./sessions.js"

/**
 * A command that has dropped its client's variables looks like the human's. With `dialogs: remote` it could then allow
 * its own agent's dialogs, or get a token or a link that can. So such commands name the processes that started them.
 */
export function refuseIfStartedByAgent({ settings, sessions }: Context, ancestors: readonly number[] = []): void {
  if (settings.dialogs !== "remote" || ancestors.length === 0) return
  const clients = sessions.all.filter(isOnThisMachine).map((session) => session.process?.pid)
  // The hub starts the programs of hosted agents.
  if (!ancestors.some((pid) => pid === process.pid || clients.includes(pid) || isClientsDaemon(pid))) return
  throw new EarshotError(
    "forbidden",
    "a command that an agent has started can't speak as a human.",
    "Ask the human to run it in a terminal of their own.",
  )
}

/** Such a process runs the commands of a client's windows, and is not one of them. */
function isClientsDaemon(pid: number): boolean {
  const info = processInfo(pid)
  return Object.values(ADAPTERS).some(
    ({ name, serverCommands }) =>
      info && isProgram(info, name) && serverCommands?.some((one) => info.argv.includes(one)),
  )
}
