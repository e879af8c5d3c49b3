import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { onTestFinished } from "vitest"
import { CHECKOUT, type Folder } from "./cli.js"

const BUILT_SDK = pathToFileURL(join(CHECKOUT, "dist", "sdk.js")).href

// The SDK reads these, and the shell that runs the tests may belong to a team.
for (const name of Object.keys(process.env)) if (name.startsWith("EARSHOT_")) delete process.env[name]

export const sdk = await import(BUILT_SDK)

/** A client of the built SDK in this process, closed when the test ends. */
export async function connectAs(folder: Folder, as: string, options = {}) {
  const client = await sdk.connect({ cwd: folder.path, as, ...options })
  onTestFinished(() => client.close())
  return client
}

/** Runs a script in a process of its own, with the SDK's `connect` in scope. */
export function startScript(folder: Folder, source: string) {
  const script = `import { connect } from ${JSON.stringify(BUILT_SDK)}\n${source}`
  return folder.startProgram(process.execPath, "--input-type=module", "--eval", script)
}
