import { spawnSync } from "node:child_process"
import { join } from "node:path"

/** A global setup for watch mode: rebuilds the command before each rerun, for the tests that start it. */
export default function setup(project) {
  const prepare = join(import.meta.dirname, "..", "..", "scripts", "prepare.mjs")
  project.onTestsRerun(() => void spawnSync(process.execPath, [prepare], { stdio: "inherit" }))
}
