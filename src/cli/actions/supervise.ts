import { spawnSync } from "node:child_process"
import type { Caller } from "../../contract/operations.js"
import { orNull } from "../../core/errors.js"
import { listProcesses, withDescendants } from "../../core/processes.js"
import { isWindows } from "../../core/system/platform.js"
import { spawnProgram } from "../../core/system/spawn.js"
import type { ResolvedAdapter } from "../../shared/clients/defaults.js"
import { exitStatusOf, RUNNER_TITLE } from "../../shared/clients/foreground.js"
import { printStderr } from "../helpers/terminal.js"

// `earshot run` stays as its client's parent. It has the client's variables, arguments and terminal, so only it can
// start the client again. The hub decides whether it does: see hub/launches/handlers.ts.

/** Undoes what a full-screen program turns on: the other screen, the mouse, focus and paste reports, and key codes. */
const RESET_MODES = `\x1b7${[1049, 1000, 1002, 1003, 1004, 1006, 2004, 2026].map((mode) => `\x1b[?${mode}l`).join("")}\x1b[?25h\x1b[<u\x1b[>4m\x1b[0m`

interface Supervised {
  adapter: ResolvedAdapter
  program: string
  args: string[]
  name: string | undefined
  /** Null if the hub is on another machine. */
  hub: Caller | null
}

/** Runs the client for as long as the hub has it started again. Returns its last exit status. */
export async function supervise({ adapter, program, args, name, hub }: Supervised): Promise<number> {
  process.title = RUNNER_TITLE
  let isToldToEnd = false
  const noteSignal = () => {
    isToldToEnd = true
  }
  for (let start = { args, name }; ; ) {
    const earlier = ownGroup()
    process.on("SIGTERM", noteSignal).on("SIGHUP", noteSignal)
    const env = { ...process.env, ...adapter.launchVariables, EARSHOT_AS: start.name }
    const status = await exitStatusOf(spawnProgram(program, start.args, { stdio: "inherit", env }))
    process.off("SIGTERM", noteSignal).off("SIGHUP", noteSignal)
    if (isToldToEnd) return status

    // The client's status matters more to the caller than a hub that can't be reached.
    const ask = (wait: boolean) =>
      hub?.call("clientExited", { runner: process.pid, status, wait }).catch(() => undefined)
    let answer = await ask(false)
    if (!answer || (answer.next === "exit" && !answer.why)) return status
    killLeftovers(earlier)
    resetTerminal()
    const ended = `${adapter.title} has ended, with status ${status}`
    if (answer.next === "wait" && process.stdin.isTTY) {
      printStderr(`earshot: ${ended}. It starts again when ${answer.name} gets work. Ctrl+C leaves it ended.`)
      answer = await ask(true)
    }
    if (answer?.next === "exit" && answer.why) printStderr(`earshot: ${ended}, and ${answer.why}.`)
    if (answer?.next !== "start") return status

    const { resumption } = answer
    const where = resumption.conversation ? "its conversation" : "a new conversation"
    printStderr(`earshot: ${ended}. Starting ${answer.name} again, in ${where}.`)
    start = { name: answer.name, args: resumption.isFirstStart ? args : (adapter.resumeArgs?.(args, resumption) ?? []) }
  }
}

function ownGroup() {
  const all = listProcesses()
  const own = all.find(({ pid }) => pid === process.pid)
  return all.filter(({ group }) => group !== null && group === own?.group)
}

/** The group is shared with whatever script or pipeline ran this command, so those and their children are spared. */
function killLeftovers(earlier: { pid: number }[]): void {
  const group = ownGroup()
  const spared = withDescendants([process.pid, ...earlier.map(({ pid }) => pid)], group)
  for (const { pid } of group) if (!spared.has(pid)) orNull(() => process.kill(pid, "SIGKILL"))
}

function resetTerminal(): void {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return
  if (!isWindows()) spawnSync("stty", ["sane"], { stdio: ["inherit", "ignore", "ignore"] })
  process.stderr.write(`${RESET_MODES}\r\n\x1b[J`)
}
