// Three hubs on one PostgreSQL carry many teams, while one hub is killed and comes back.
import { dist, loadFaultModules, machine, parseOptions } from "./harness.mjs"

const { every, phase, ...options } = parseOptions({
  teams: [20, "teams", 1],
  agents: [50, "agents in each team", 3],
  every: [20, "seconds between an agent's sends", 1],
  phase: [60, "seconds before the kill, without the hub, and after its return", 1],
  seed: [1, "the seed"],
})
const { fleetRun, saveEvidence, formatTable, formatVerdict } = await loadFaultModules("fleet", "run", "report")

console.log(
  `${machine}\n${options.teams * options.agents} agents in ${options.teams} teams, each sending every ${every} s`,
)
const result = await fleetRun({ ...options, dist, interval: every * 1000, phase: phase * 1000 })
const { phases, stats, violations } = result
console.log(`\n${formatTable(phases)}\n\n${formatTable({ all: stats })}\n\n${formatVerdict(violations)}`)
if (violations.length > 0) console.log(`\nThe evidence is in ${saveEvidence(result)}.`)
process.exit(violations.length === 0 ? 0 : 1)
