// The long fault run. Each round has a new database and the next seed, so that its history fits in memory.
import { dist, loadFaultModules, machine, parseOptions } from "./harness.mjs"

const options = parseOptions({
  sqlite: [20, "rounds on SQLite"],
  "sqlite-messages": [50_000, "messages in each", 1],
  "sqlite-faults": [45, "faults in each"],
  postgres: [5, "rounds on PostgreSQL"],
  "postgres-messages": [5000, "messages in each", 1],
  "postgres-faults": [40, "faults in each"],
  "stall-seconds": [120, "how long the round with stalling workers has faults, on each database; 0 for no such round"],
  "stall-faults": [16, "faults in each"],
  seed: [1, "the first round's seed"],
})
if (options.sqlite + options.postgres === 0) {
  console.error("There is nothing to run. Give --sqlite or --postgres at least one round.")
  process.exit(2)
}
const { faultRun, stallRun, saveEvidence, sumStats, formatTable, formatVerdict } = await loadFaultModules(
  "run",
  "stall-run",
  "report",
)

console.log(machine)
const columns = {}
let violations = []

async function playRound(column, run, { faults, ...given }) {
  const began = Date.now()
  const result = await run({ dist, faults, ...given, ...(faults === 0 && { deck: {} }) })
  const stats = { seconds: Math.round((Date.now() - began) / 1000), ...result.stats }
  columns[column] = sumStats([columns[column] ?? {}, stats])
  violations = violations.concat(result.violations)
  console.log(
    `${column}, seed ${given.seed}: ${stats["messages from members"]} messages, ${stats.stalls} stalls and ${stats.faults} faults in ${stats.seconds} s.`,
    result.violations.length === 0
      ? "Clean."
      : `The evidence is in ${saveEvidence(result)}.\n${formatVerdict(result.violations)}`,
  )
}

for (const database of ["sqlite", "postgres"]) {
  const [messages, faults] = [options[`${database}-messages`], options[`${database}-faults`]]
  for (let seed = options.seed; seed < options.seed + options[database]; seed++)
    await playRound(database, faultRun, { database, seed, messages, faults })
  const duration = options["stall-seconds"] * 1000
  if (options[database] > 0 && duration > 0)
    await playRound("stalls", stallRun, { database, seed: options.seed, duration, faults: options["stall-faults"] })
}
console.log(`\n${formatTable({ ...columns, all: sumStats(Object.values(columns)) })}\n\n${formatVerdict(violations)}`)
process.exit(violations.length === 0 ? 0 : 1)
