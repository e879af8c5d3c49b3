// The long fault run. Each round has a new database and the next seed, so that its history fits in memory.
import { dist, loadFaultModules, machine, parseOptions } from "./harness.mjs"

const options = parseOptions({
  sqlite: [20, "rounds on SQLite"],
  "sqlite-messages": [50_000, "messages in each", 1],
  "sqlite-faults": [45, "faults in each"],
  postgres: [5, "rounds on PostgreSQL"],
  "postgres-messages": [5000, "messages in each", 1],
  "postgres-faults": [40, "faults in each"],
  seed: [1, "the first round's seed"],
})
if (options.sqlite + options.postgres === 0) {
  console.error("There is nothing to run. Give --sqlite or --postgres at least one round.")
  process.exit(2)
}
const { faultRun, saveEvidence, sumStats, formatTable, formatVerdict } = await loadFaultModules("run", "report")

console.log(machine)
const columns = {}
let violations = []
for (const database of ["sqlite", "postgres"]) {
  const [messages, faults] = [options[`${database}-messages`], options[`${database}-faults`]]
  for (let seed = options.seed; seed < options.seed + options[database]; seed++) {
    const began = Date.now()
    const result = await faultRun({ database, dist, seed, messages, faults, ...(faults === 0 && { deck: {} }) })
    const stats = { seconds: Math.round((Date.now() - began) / 1000), ...result.stats }
    columns[database] = sumStats([columns[database] ?? {}, stats])
    violations = violations.concat(result.violations)
    console.log(
      `${database}, seed ${seed}: ${stats["messages from members"]} messages and ${stats.faults} faults in ${stats.seconds} s.`,
      result.violations.length === 0
        ? "Clean."
        : `The evidence is in ${saveEvidence(result)}.\n${formatVerdict(result.violations)}`,
    )
  }
}
console.log(`\n${formatTable({ ...columns, all: sumStats(Object.values(columns)) })}\n\n${formatVerdict(violations)}`)
process.exit(violations.length === 0 ? 0 : 1)
