import type { Environment } from "../../core/environment.js"
import { EarshotError, orNull } from "../../core/errors.js"
import { shortId } from "../../core/ids.js"
import { isStillRunning, processInfo } from "../../core/processes.js"
import { type ExecOptions, exec } from "../system/exec.js"
import type { Pane } from "../team/launch-state.js"
import { endProcess, untilEnded } from "./processes.js"

/** A pane's option lives in the server's memory, for as long as the pane does. */
const ENVIRONMENT_OPTION = "@earshot-environment"

interface Kept {
  env: Environment
  /** The arguments that the user gave a client. */
  args?: readonly string[]
  /** The state folder of the team that started the program. */
  dir: string
}

/** Starts a detached session on the tmux server that the caller would use, so that `tmux attach` finds it. */
export async function newSession(name: string, argv: string[], where: ExecOptions): Promise<Pane> {
  const tmux = (...args: string[]) => exec("tmux", ["-u", ...args], where)
  const safeName = name.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "-").replace(/^-+/, "")
  const create = async (session: string) => {
    const printPane = ["-P", "-F", "#{pane_id} #{pane_pid} #{socket_path}"]
    const command = ["new-session", "-d", "-s", session, "-x", "160", "-y", "50", ...printPane, ...argv]
    // The pane stays after its program exits, since its last screen is the best clue to a failure.
    const remainOnExit = ["set-option", "-w", "-t", `=${session}:`, "remain-on-exit", "on"]
    return { session, ...(await tmux(...command, ";", ...remainOnExit)) }
  }
  const first = await create(safeName)
  const isTaken = first.error.includes("duplicate session")
  const { session, ok, stdout, error } = isTaken ? await create(`${safeName}-${shortId(4)}`) : first
  const [, id, pid, socket] = /^(%\d+) (\d+) (.+)$/m.exec(stdout) ?? []
  const started = processInfo(Number(pid))
  if (ok && id && socket && started) return { socket, session, id, process: { pid: started.pid, birth: started.birth } }
  if (id) await tmux("kill-session", "-t", id)
  const hint = "Check that tmux new-session works."
  throw new EarshotError("program_failed", `tmux could not start a session: ${error}.`, hint)
}

function tmuxAt({ socket }: Pane, env: Environment, ...args: string[]) {
  return exec("tmux", ["-u", "-S", socket, ...args], { cwd: "/", env })
}

/** Keeps variables and arguments for a restart. They go to tmux by standard input, since anyone can read its arguments. */
export async function keepEnvironment(pane: Pane, kept: Kept): Promise<void> {
  const value = Buffer.from(JSON.stringify(kept)).toString("base64")
  const input = `set-option -p -t '${pane.id}' ${ENVIRONMENT_OPTION} '${value}'\n`
  await exec("tmux", ["-S", pane.socket, "source-file", "-"], { cwd: "/", env: kept.env }, input)
}

/** The pane, if it is still there, and the variables that it keeps. One that was respawned is known by its session. */
export async function findPane(pane: Pane, env: Environment, { mayBeRespawned }: { mayBeRespawned: boolean }) {
  const describe = ["display-message", "-p", "-t", pane.id, "#{pane_pid} #{session_name}"]
  const show = ["show-options", "-p", "-q", "-v", "-t", pane.id, ENVIRONMENT_OPTION]
  const [facts = "", kept] = (await tmuxAt(pane, env, ...describe, ";", ...show)).stdout.split("\n")
  const [pid, session] = facts.split(" ")
  if (Number(pid) !== pane.process.pid && !(mayBeRespawned && session === pane.session)) return null
  return { pane, kept: kept ? (JSON.parse(Buffer.from(kept, "base64").toString()) as Kept) : undefined }
}

/** Replaces the pane's program, so that whoever is attached to it stays so. */
export async function respawnPane(pane: Pane, argv: string[], env: Environment): Promise<Pane> {
  const printPid = ["display-message", "-p", "-t", pane.id, "#{pane_pid}"]
  // The old program's last lines would be taken for the new one's.
  const respawn = ["respawn-pane", "-k", "-t", pane.id, ...argv, ";", "clear-history", "-t", pane.id]
  const { ok, stdout, error } = await tmuxAt(pane, env, ...respawn, ";", ...printPid)
  const started = ok && processInfo(Number(stdout))
  if (started) return { ...pane, process: { pid: started.pid, birth: started.birth } }
  throw new EarshotError("program_failed", `tmux could not start the pane again: ${error}.`)
}

/** The pane's screen, and its program's exit status if that has ended. Null if the pane is gone. */
export async function capturePane(pane: Pane, env: Environment) {
  // tmux 3.3 sometimes misses a program's exit, and reaps it only when another of its children ends.
  const isDead = !isStillRunning(pane.process)
  if (isDead) await tmuxAt(pane, env, "run-shell", "true")
  const describe = ["display-message", "-p", "-t", pane.id, "#{pane_pid} #{pane_dead_status}"]
  // tmux scrolls a dead pane to print "Pane is dead".
  const capture = ["capture-pane", "-p", "-J", "-S", isDead ? "-2" : "0", "-t", pane.id]
  const [facts = "", ...screen] = (await tmuxAt(pane, env, ...describe, ";", ...capture)).stdout.split("\n")
  const [pid, status] = facts.split(" ")
  if (Number(pid) !== pane.process.pid) return null
  return {
    exitStatus: status ? Number(status) : null,
    screen: screen.filter((line) => !line.startsWith("Pane is dead")).join("\n"),
  }
}

/**
 * Hangs up on the program, as closing its terminal would, and then kills what is left of its process group. The session
 * goes with its last pane, so one in which the user has opened more stays.
 */
export async function killPane(pane: Pane, env: Environment): Promise<void> {
  const wasRunning = isStillRunning(pane.process)
  if (await findPane(pane, env, { mayBeRespawned: false })) await tmuxAt(pane, env, "kill-pane", "-t", pane.id)
  else if (wasRunning) return endProcess(pane.process, { withGroup: true })
  if (!wasRunning) return
  await untilEnded(pane.process)
  orNull(() => process.kill(-pane.process.pid, "SIGKILL"))
}
