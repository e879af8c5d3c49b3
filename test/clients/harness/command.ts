import { spawn } from "node:child_process"
import { once } from "node:events"
import { text } from "node:stream/consumers"

const DEADLINE_MS = 90_000

export type Environment = Record<string, string>

export interface Place {
  cwd: string
  env: Environment
}

export interface CommandResult {
  /** Null when a signal ended it. */
  status: number | null
  stdout: string
  stderr: string
}

/** Runs a command with stdin closed. It must not block: the model servers share this event loop. */
export async function runCommand([program = "", ...args]: string[], place: Place): Promise<CommandResult> {
  const child = spawn(program, args, {
    ...place,
    stdio: ["ignore", "pipe", "pipe"],
    timeout: DEADLINE_MS,
    killSignal: "SIGKILL",
  })
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")])
  return { status: child.exitCode, stdout, stderr }
}

export async function outputOf(command: string[], place: Place): Promise<string> {
  const { status, stdout, stderr } = await runCommand(command, place)
  if (status !== 0) throw new Error(`\`${command.join(" ")}\` ended with status ${status}: ${stderr}`)
  return stdout
}

export function shellQuote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`
}
