import { spawnSync } from "node:child_process"
import { delimiter, dirname, join } from "node:path"
import { NODE_VERSIONS, nodeOfVersion } from "./conda.mjs"
import { root } from "./project.mjs"

// Runs the tests of `npm test` on each supported version of Node but the running one.

const vitest = [join(root, "node_modules", "vitest", "vitest.mjs"), "run", ...process.argv.slice(2)]
const failed = NODE_VERSIONS.filter((major) => {
  const node = nodeOfVersion(major)
  if (node === process.execPath) return false
  console.log(`\n== Node ${major}`)
  const env = { ...process.env, PATH: dirname(node) + delimiter + process.env.PATH }
  return spawnSync(node, vitest, { cwd: root, env, stdio: "inherit" }).status !== 0
})
if (failed.length > 0) console.error(`\nTests failed on Node ${failed.join(", ")}.`)
process.exitCode = failed.length > 0 ? 1 : 0
