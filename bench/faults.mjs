// The long fault run. It goes in rounds, each with a new database and the next seed, so that a history fits into memory.
import { dist, load, machine, numbers } from "./harness.mjs"

const options = numbers({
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
const { faultRun, keep, sum, table, verdict } = await load("run", "report")

console.log(machine)
const columns = {}
let violations = []
for (const database of ["sqlite", "postgres"]) {
  const [messages, faults] = [options[`${database}-messages`], options[`${database}-faults`]]
  for (let seed = options.seed; seed < options.seed + options[database]; seed++) {
    const began = Date.now()
    const outcome = await faultRun({ database, dist, seed, messages, faults, ...(faults === 0 && { deck: {} }) })
    const figures = { seconds: Math.round((Date.now() - began) / 1000), ...outcome.figures }
    columns[database] = sum([columns[database] ?? {}, figures])
    violations = violations.concat(outcome.violations)
    console.log(
      `${database}, seed ${seed}: ${figures["messages from members"]} messages and ${figures.faults} faults in ${figures.seconds} s.`,
      outcome.violations.length === 0
        ? "Clean."
        : `The evidence is in ${keep(outcome)}.\n${verdict(outcome.violations)}`,
    )
  }
}
console.log(`\n${table({ ...columns, all: sum(Object.values(columns)) })}\n\n${verdict(violations)}`)
process.exit(violations.length === 0 ? 0 : 1)
