import type { ChildProcess } from "node:child_process"
import { once } from "node:events"
import { constants } from "node:os"

/** The title of the process of `earshot run`, by which the hub finds it among a client's parents. */
export const RUNNER_TITLE = "earshot run"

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
