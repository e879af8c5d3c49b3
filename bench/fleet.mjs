// Three hubs on one PostgreSQL carry many teams, while one hub is killed and comes back.
import { dist, load, machine, numbers } from "./harness.mjs"

const { every, phase, ...options } = numbers({
  teams: [20, "teams", 1],
  agents: [50, "agents in each team", 3],
  every: [20, "seconds between an agent's sends", 1],
  phase: [60, "seconds before the kill, without the hub, and after its return", 1],
  seed: [1, "the seed"],
})
const { fleetRun, keep, table, verdict } = await load("fleet", "run", "report")

console.log(
  `${machine}\n${options.teams * options.agents} agents in ${options.teams} teams, each sending every ${every} s`,
)
const outcome = await fleetRun({ ...options, dist, interval: every * 1000, phase: phase * 1000 })
const { phases, figures, violations } = outcome
console.log(`\n${table(phases)}\n\n${table({ all: figures })}\n\n${verdict(violations)}`)
if (violations.length > 0) console.log(`\nThe evidence is in ${keep(outcome)}.`)
process.exit(violations.length === 0 ? 0 : 1)
