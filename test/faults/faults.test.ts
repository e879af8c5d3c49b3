import { join } from "node:path"
import { expect, test } from "vitest"
import { CHECKOUT } from "../support/cli.js"
import { findProgram, lacks } from "../support/needs.js"
import { deckFor } from "./faults.js"
import { verdict } from "./figures.js"
import { MUTANTS } from "./mutants.js"
import { edited } from "./mutation.js"
import { canMount } from "./rig/small-disk.js"
import { faultRun, keep } from "./run.js"

const timeout = 15 * 60_000

async function expectEveryPromiseKept(database, messages) {
  const outcome = await faultRun({ database, dist: join(CHECKOUT, "dist"), seed: 1, messages, faults: 20 })
  const { violations, figures } = outcome
  if (violations.length > 0) expect.fail(`${verdict(violations)}\nThe evidence is in ${keep(outcome)}.`)

  expect(figures["messages from members"]).toBeGreaterThanOrEqual(messages)
  const tried = [
    ...Object.keys(deckFor(database)).map((fault) => `  ${fault}`),
    "  whose lease ran out",
    "  that were given back",
    "requests answered",
    "requests withdrawn",
    "requests timed out and escalated",
    "tries to see others' mail",
  ]
  expect(tried.filter((name) => !figures[name])).toEqual([])
}

test.skipIf(lacks("a mount namespace", canMount()))("every promise holds through faults, on SQLite", { timeout }, () =>
  expectEveryPromiseKept("sqlite", 4000),
)

test.skipIf(lacks("PostgreSQL", findProgram("initdb")))(
  "every promise holds through faults, on PostgreSQL",
  { timeout },
  () => expectEveryPromiseKept("postgres", 1200),
)

test("each mutant still fits the source", () => {
  for (const { edits } of MUTANTS) expect(edited(CHECKOUT, edits).size).toBeGreaterThan(0)
})
