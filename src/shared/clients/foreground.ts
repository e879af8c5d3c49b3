import type { ChildProcess } from "node:child_process"
import { once } from "node:events"
import { constants } from "node:os"
import { isProgram, type ProcessInfo } from "../../core/processes.js"

/** The title of the process of `earshot run`, by which the hub finds it among a client's parents. */
export const RUNNER_TITLE = "earshot run"

export function isRunner(info: ProcessInfo): boolean {
  // On Windows a title is only the console's, and the arguments stay as they were.
  return info.argv.join(" ").trim() === RUNNER_TITLE || (isProgram(info, "earshot") && info.argv.includes("run"))
}

/** Waits for a program that has taken over the terminal, and returns its exit status as a shell would. */
export async function exitStatusOf(child: ChildProcess): Promise<number> {
  // The terminal sends Ctrl+C to the program itself.
  const passOn = (signal: NodeJS.Signals) => signal === "SIGINT" || child.kill(signal)
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const
  for (const signal of signals) process.on(signal, passOn)
  const [status, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals]
  for (const signal of signals) process.off(signal, passOn)
  return status ?? 128 + constants.signals[signal]
}
