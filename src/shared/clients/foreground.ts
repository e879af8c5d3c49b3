import type { ChildProcess } from "node:child_process"
import { once } from "node:events"
import { constants } from "node:os"

/** Waits for a program that has taken over the terminal, and returns its exit status as a shell would. */
export async function exitStatusOf(child: ChildProcess): Promise<number> {
  // The terminal sends Ctrl+C to the program itself.
  process.on("SIGINT", () => {})
  for (const signal of ["SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal))
  const [status, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals]
  return status ?? 128 + constants.signals[signal]
}
