import type { Environment } from "../../../core/environment.js"
import { runProgram } from "../adapters/common/windows.js"

/** The version that the program prints, or null if it prints none. */
export async function installedVersion(program: string, env: Environment): Promise<string | null> {
  const output = await runProgram(program, ["--version"], env).catch(() => "")
  return /\d+\.\d+\.\d+/.exec(output)?.[0] ?? null
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, "en", { numeric: true }) < 0
}
