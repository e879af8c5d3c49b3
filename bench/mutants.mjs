// Mutation testing for the checker: each build has one mechanism broken, and the checker must name the broken promise.
// Arguments select the builds whose names contain them, or all builds for "sqlite" or "postgres".
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { root } from "../scripts/project.mjs"
import { dist, loadFaultModules } from "./harness.mjs"

const { buildMutant, faultRun, stallRun, MUTANTS, formatVerdict } = await loadFaultModules(
  "run",
  "stall-run",
  "report",
  "mutants",
  "mutation",
)

const CONTROLS = [
  { name: "nothing is broken, on SQLite", edits: [], deck: { "disk full": 4, "reply cut": 20 } },
  {
    name: "nothing is broken, on PostgreSQL",
    edits: [],
    database: "postgres",
    deck: { "PostgreSQL crashed": 4, "transaction cut before COMMIT": 50 },
  },
  { name: "stalls: nothing is broken", edits: [], deck: { "hub killed": 3 }, needsStalls: true },
]

const builds = mkdtempSync(join(tmpdir(), "earshot-mutants-"))
process.once("exit", () => rmSync(builds, { recursive: true }))

async function violationsOf({ edits, database = "sqlite", deck = {}, needsStalls }) {
  const folder = mkdtempSync(join(builds, "build-"))
  const underTest = await buildMutant(root, edits, folder)
  const faults = Object.values(deck).reduce((sum, count) => sum + count, 0)
  const timeoutMs = database === "sqlite" ? 20_000 : 60_000
  const options = { database, dist, underTest, seed: 1, faults, deck, timeoutMs }
  const run = needsStalls ? stallRun({ ...options, duration: 10_000 }) : faultRun({ ...options, messages: 1200 })
  return (await run).violations
}

const words = process.argv.slice(2).join(" ")
const chosen = [...CONTROLS, ...MUTANTS].filter(
  ({ name, database = "sqlite" }) => words === database || name.includes(words),
)
if (chosen.length === 0) {
  console.error(`No build has "${words}" in its name. They are in test/faults/mutants.ts.`)
  process.exit(2)
}

let wrong = 0
for (const mutant of chosen) {
  const violations = await violationsOf(mutant)
  const [promise, pattern] = mutant.breaks ?? []
  const found = violations.find((violation) => violation.promise === promise && pattern.test(violation.what))
  const isRight = promise ? found : violations.length === 0
  if (isRight)
    console.log(`${found ? "caught" : "clean "}  ${mutant.name}${found ? `\n          ${promise}: ${found.what}` : ""}`)
  else console.log(`WRONG   ${mutant.name}\n${formatVerdict(violations)}`)
  if (!isRight) wrong++
}
console.log(`\nThe checker was right about ${chosen.length - wrong} of ${chosen.length} builds.`)
process.exit(wrong === 0 ? 0 : 1)
