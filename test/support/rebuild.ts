import { spawnSync } from "node:child_process"
import { join } from "node:path"

/** In watch mode, keeps the built command as new as the source for the tests that run it. */
export default function setup(project) {
  const prepare = join(import.meta.dirname, "..", "..", "scripts", "prepare.mjs")
  project.onTestsRerun(() => void spawnSync(process.execPath, [prepare], { stdio: "inherit" }))
}
