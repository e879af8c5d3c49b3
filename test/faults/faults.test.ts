import { join } from "node:path"
import { expect, test } from "vitest"
import { CHECKOUT } from "../support/cli.js"
import { findProgram, skipWithout } from "../support/prerequisites.js"
import { canMount } from "./cluster/small-disk.js"
import { deckFor } from "./faults.js"
import { MUTANTS } from "./mutants.js"
import { applyEdits } from "./mutation.js"
import { formatVerdict, STALL_CAUSES } from "./report.js"
import { faultRun, SHORT_RUN_PACE, saveEvidence } from "./run.js"
import { SHORT_STALL_DECKS, stallRun } from "./stall-run.js"

const timeout = 15 * 60_000

async function expectEveryPromiseKept(database, messages, faults) {
  const dist = join(CHECKOUT, "dist")
  const result = await faultRun({ database, dist, seed: 1, messages, faults, pace: SHORT_RUN_PACE[database] })
  const { violations, stats } = result
  if (violations.length > 0) expect.fail(`${formatVerdict(violations)}\nThe evidence is in ${saveEvidence(result)}.`)

  expect(stats["messages from members"]).toBeGreaterThanOrEqual(messages)
  // The run must have exercised each of these, or its clean result would prove little.
  const required = [
    ...Object.keys(deckFor(database)).map((fault) => `  ${fault}`),
    "  whose lease ran out",
    "  that were given back",
    "requests answered",
    "requests withdrawn",
    "requests timed out and escalated",
    "tries to see others' mail",
    "  that the router gave to someone",
    "  that were withdrawn",
    "messages that a rule copies",
    "messages that a rule raises",
    "messages that a rule denied",
    "  claims refused",
    "  given another order",
    "  reassigned",
    "  cancelled in a chain",
    "  failed",
    "  sent back by a review",
    "erases of a message",
    "erases of a task",
    "erases of a member",
  ]
  expect(required.filter((name) => !stats[name])).toEqual([])
}

// A run mostly waits, for deadlines and for a frozen hub to lose its lock, so the two run concurrently.
test.concurrent.skipIf(skipWithout("a mount namespace", canMount()))(
  "every promise holds through faults, on SQLite",
  { timeout },
  () => expectEveryPromiseKept("sqlite", 2000, 10),
)

test.concurrent.skipIf(skipWithout("PostgreSQL", findProgram("initdb")))(
  "every promise holds through faults, on PostgreSQL",
  { timeout },
  () => expectEveryPromiseKept("postgres", 250, 9),
)

async function expectNoStallUnnoticed(database) {
  const deck = SHORT_STALL_DECKS[database]
  const result = await stallRun({ database, dist: join(CHECKOUT, "dist"), seed: 1, duration: 5000, faults: 3, deck })
  const { violations, stats } = result
  if (violations.length > 0) expect.fail(`${formatVerdict(violations)}\nThe evidence is in ${saveEvidence(result)}.`)
  const required = [...Object.keys(deck), ...STALL_CAUSES, "whose turn died", "put in front of a decider"]
  expect(required.filter((name) => !stats[`  ${name}`])).toEqual([])
}

test.concurrent("no work stops unnoticed through faults, on SQLite", { timeout }, () =>
  expectNoStallUnnoticed("sqlite"),
)

test.concurrent.skipIf(skipWithout("PostgreSQL", findProgram("initdb")))(
  "no work stops unnoticed through faults, on PostgreSQL",
  { timeout },
  () => expectNoStallUnnoticed("postgres"),
)

test("every mutant's edits still apply to the source", () => {
  for (const { edits } of MUTANTS) expect(applyEdits(CHECKOUT, edits).size).toBeGreaterThan(0)
})
