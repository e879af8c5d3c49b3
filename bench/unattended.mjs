// Leaves a team of real clients alone with its tasks, makes it stall, and measures what earshot does about that.
// unattended/main.ts is the place to start reading.
import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import { root } from "../scripts/project.mjs"
import { runWithClients } from "../test/clients/offline-run.mjs"
import { machine, parseOptions } from "./harness.mjs"

const options = parseOptions({
  seed: [1, "decides the order of the stalls, and where they strike"],
  tasks: [40, "tasks, each with a review", 4],
  stalls: [100, "stalls; with 0 there is only the calm run"],
  only: ["", "a pattern: cause only the stalls whose kind or name matches, and leave out the calm run"],
  patience: [20, "seconds until a stall that nobody has noticed is given up on", 1],
  build: ["", "the folder of another built clone, to measure in place of this one"],
  baseline: ["", "the folder of another built clone, to compare the calm run with"],
})
const [build, baseline] = [resolve(options.build || root), options.baseline && resolve(options.baseline)]
for (const folder of [build, baseline]) {
  if (!folder || existsSync(join(folder, "dist", "earshot.cjs"))) continue
  console.error(`${folder} has no dist/earshot.cjs. Give the folder of a clone, after npm ci and npm run build there.`)
  process.exit(2)
}

if (process.env.EARSHOT_BENCH_OFFLINE) {
  const { runnerImport } = await import("vite")
  const { module } = await runnerImport(join(import.meta.dirname, "unattended", "main.ts"), { root })
  console.log(machine)
  process.exit(await module.main({ ...options, build, baseline }))
}
process.env.EARSHOT_BENCH_OFFLINE = "1"
runWithClients(process.argv.slice(1))
