import { setTimeout as delay } from "node:timers/promises"
import { SECOND } from "../../../core/duration.js"
import type { Environment } from "../../../core/environment.js"
import { EarshotError } from "../../../core/errors.js"
import { shortId } from "../../../core/ids.js"
import { isStillRunning, type ProcessId, processInfo } from "../../../core/processes.js"
import { runTool } from "./exec.js"

const TIME_TO_CLOSE = 5 * SECOND

/** Ids are used again once a tmux server has restarted, so a pane is ours only if it also has this process. */
export interface Pane {
  socket: string
  session: string
  id: string
  process: ProcessId
}

/** On the server that the caller would use, so that `tmux attach` finds it. */
export async function openSession(
  wanted: string,
  argv: string[],
  where: { cwd: string; env: Environment },
): Promise<Pane> {
  const tmux = (...args: string[]) => runTool("tmux", ["-u", ...args], where)
  const plain = wanted.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "-").replace(/^-+/, "")
  const session = (await tmux("has-session", "-t", `=${plain}`)).ok ? `${plain}-${shortId(4)}` : plain
  const { ok, stdout, complaint } = await tmux(
    ...[
      "new-session",
      "-d",
      "-s",
      session,
      "-x",
      "160",
      "-y",
      "50",
      "-P",
      "-F",
      "#{pane_id} #{pane_pid} #{socket_path}",
    ],
    ...argv,
    // The last screen of a program that has failed is the best clue to why.
    ...[";", "set-option", "-w", "-t", `=${session}:`, "remain-on-exit", "on"],
  )
  const [, id, pid, socket] = /^(%\d+) (\d+) (.+)$/m.exec(stdout) ?? []
  const started = processInfo(Number(pid))
  if (ok && id && socket && started) return { socket, session, id, process: { pid: started.pid, birth: started.birth } }
  if (id) await tmux("kill-session", "-t", id)
  throw new EarshotError(
    "program_failed",
    `tmux could not start a session: ${complaint}.`,
    "Check that tmux new-session works.",
  )
}

function tmuxAt({ socket }: Pane, env: Environment, ...args: string[]) {
  return runTool("tmux", ["-u", "-S", socket, ...args], { cwd: "/", env })
}

/** Null if the pane has gone. */
export async function lookAtPane(
  pane: Pane,
  env: Environment,
): Promise<{ exitStatus: number | null; screen: string } | null> {
  // tmux 3.3 at times misses the end of a program, and learns its status only when another child of its ends.
  if (!isStillRunning(pane.process)) await tmuxAt(pane, env, "run-shell", "true")
  const { stdout } = await tmuxAt(
    pane,
    env,
    ...["display-message", "-p", "-t", pane.id, "#{pane_pid} #{pane_dead_status}", ";"],
    // A dead pane has scrolled by a line, to say so.
    ...["capture-pane", "-p", "-J", "-S", "-2", "-t", pane.id],
  )
  const [facts = "", ...screen] = stdout.split("\n")
  const [pid, status] = facts.split(" ")
  if (Number(pid) !== pane.process.pid) return null
  return {
    exitStatus: status ? Number(status) : null,
    screen: screen.filter((line) => !line.startsWith("Pane is dead")).join("\n"),
  }
}

/** Hangs up on the program, as closing its terminal would, and then kills what is left of its process group. */
export async function closeSession(pane: Pane, env: Environment): Promise<void> {
  const wasRunning = isStillRunning(pane.process)
  if (await lookAtPane(pane, env)) {
    // If the user has moved the pane into a session of their own, only the pane goes.
    const { stdout } = await tmuxAt(pane, env, "display-message", "-p", "-t", pane.id, "#{session_name}")
    await tmuxAt(pane, env, stdout.trim() === pane.session ? "kill-session" : "kill-pane", "-t", pane.id)
  }
  if (!wasRunning) return
  for (const giveUpAt = Date.now() + TIME_TO_CLOSE; isStillRunning(pane.process) && Date.now() < giveUpAt; )
    await delay(25)
  try {
    process.kill(-pane.process.pid, "SIGKILL")
  } catch {
    // All of it has ended.
  }
}
