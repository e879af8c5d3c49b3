import type { Environment } from "../../core/environment.js"
import { processInfo } from "../../core/processes.js"
import { shellCommand } from "../../core/shell.js"
import { runProgram } from "./adapters/common/client-process.js"

// The tmux pane in which a client runs, whoever started it, as the client's variables name it.

function paneOf({ TMUX, TMUX_PANE: id = "" }: Environment): { socket: string; id: string } | null {
  const socket = TMUX?.match(/^(.+),\d+,-?\d+$/)?.[1]
  return socket && /^%\d+$/.test(id) ? { socket, id } : null
}

/** The shell command that shows the pane. Null outside tmux. */
export function attachCommand(env: Environment): string | null {
  const pane = paneOf(env)
  const isDefaultServer = /^(\/private)?\/tmp\/tmux-\d+\/default$/.test(pane?.socket ?? "")
  return pane && shellCommand(["tmux", ...(isDefaultServer ? [] : ["-S", pane.socket]), "attach", "-t", pane.id])
}

/** True only if it is certain that the process runs in a pane that no terminal shows. */
export async function isInHiddenPane(pid: number, env: Environment): Promise<boolean> {
  const pane = paneOf(env)
  if (!pane) return false
  const args = ["-S", pane.socket, "display-message", "-p", "-t", pane.id, "#{pane_pid} #{window_active_clients}"]
  const [panePid, viewers] = (await runProgram("tmux", args, env).catch(() => "")).trim().split(" ")
  // The variables may only be inherited, by a terminal that was once started from that pane.
  return viewers === "0" && descendsFrom(pid, Number(panePid))
}

function descendsFrom(pid: number, ancestor: number): boolean {
  const parent = pid === ancestor ? undefined : processInfo(pid)?.parent
  return pid === ancestor || (parent !== undefined && descendsFrom(parent, ancestor))
}
