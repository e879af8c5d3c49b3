// What earshot costs, as ratios to bare Node, PostgreSQL and Redis in the same run.
import { spawnSync } from "node:child_process"
import { offline } from "../scripts/offline.mjs"
import { machine, parseOptions } from "./harness.mjs"
import { broadcasts } from "./speed/broadcasts.mjs"
import { commands } from "./speed/commands.mjs"
import { growth } from "./speed/growth.mjs"
import { printComparison } from "./speed/measuring.mjs"
import { streams } from "./speed/streams.mjs"

const { stored } = parseOptions({
  stored: [1_000_000, "messages in the large team, which take longest; 0 leaves that part out"],
})

/** The benchmark installs and runs hooks, so it restarts in a network namespace where no real client is reachable. */
function startAgainOffline() {
  const { status, error } = spawnSync(...offline(process.argv), {
    stdio: "inherit",
    env: { PATH: process.env.PATH, HOME: "/nonexistent", EARSHOT_BENCH_IS_OFFLINE: "1" },
  })
  if (error) console.error(`The benchmark needs Linux with unshare: ${error.message}`)
  process.exit(status ?? 1)
}

if (!process.env.EARSHOT_BENCH_IS_OFFLINE) startAgainOffline()

console.log(`${machine}\n`)
for (const part of [commands, streams, broadcasts, ...(stored > 0 ? [() => growth(stored)] : [])])
  for (const comparison of await part()) printComparison(comparison)
