import { execFileSync, execSync } from "node:child_process"
import type { ClientName } from "../../../contract/client-names.js"
import { SECOND } from "../../../core/duration.js"
import type { Environment } from "../../../core/environment.js"
import { orNull } from "../../../core/errors.js"
import { findOnPath } from "../../../core/user-paths.js"
import { SETUPS } from "./registry.js"

/** Why the client's name doesn't start it on this PATH, or null if it does. */
export function whyNotInstalled(client: ClientName, env: Environment): string | null {
  const program = findOnPath(client, env)
  if (!program) return `${client} is not on your PATH`
  const { versionOutput } = SETUPS[client]
  if (!versionOutput || versionOutput.test(askVersion(program, env))) return null
  return `the ${client} on your PATH, ${program}, is another program or doesn't start`
}

/** What the program prints for `--version`. Empty if it fails. */
function askVersion(program: string, env: Environment): string {
  const options = { env, input: "", stdio: "pipe", encoding: "utf8", timeout: 20 * SECOND } as const
  const isBatchFile = program.endsWith(".cmd")
  const ask = () =>
    isBatchFile ? execSync(`"${program}" --version`, options) : execFileSync(program, ["--version"], options)
  return orNull(ask)?.trim() ?? ""
}
