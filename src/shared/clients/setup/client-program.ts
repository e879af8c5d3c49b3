import type { ClientName } from "../../../contract/client-names.js"
import type { Environment } from "../../../core/environment.js"
import { findOnPath } from "../../../core/user-paths.js"
import { runProgram } from "../adapters/common/client-process.js"
import { SETUPS } from "./registry.js"

/** Why the client's name doesn't start it on this PATH, or null if it does. */
export async function whyNotInstalled(client: ClientName, env: Environment): Promise<string | null> {
  const program = findOnPath(client, env)
  if (!program) return `${client} is not on your PATH`
  const { versionOutput } = SETUPS[client]
  if (!versionOutput || versionOutput.test(await askVersion(client, env))) return null
  return `the ${client} on your PATH, ${program}, is another program or doesn't start`
}

/** The installed version, if it is known and older than earshot needs. */
export async function outdatedVersion(client: ClientName, env: Environment): Promise<string | null> {
  const [version] = /\d+\.\d+\.\d+/.exec(await askVersion(client, env)) ?? []
  return version && version.localeCompare(SETUPS[client].lowestVersion, "en", { numeric: true }) < 0 ? version : null
}

/** Empty if the program fails. */
async function askVersion(client: ClientName, env: Environment): Promise<string> {
  return (await runProgram(client, ["--version"], env).catch(() => "")).trim()
}
