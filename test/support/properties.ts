import fc from "fast-check"

// `EARSHOT_FUZZ=100` makes each run 100 times as long, and `EARSHOT_SEED` gives it other inputs.
const RUN_FACTOR = Number(process.env.EARSHOT_FUZZ ?? 1)
const SEED = Number(process.env.EARSHOT_SEED ?? 20300107)

/** Vitest's options for a property test: a timeout that grows with the number of runs. */
export const PROPERTY_TEST_OPTIONS = { timeout: 120_000 * Math.max(1, RUN_FACTOR) }

/** Runs `check` on `runs` inputs from a fast-check arbitrary. `check` throws if the property does not hold. */
export function assertProperty(runs: number, arbitrary, check) {
  const property = fc.asyncProperty(arbitrary, async (input) => void (await check(input)))
  return fc.assert(property, { seed: SEED, numRuns: Math.ceil(runs * RUN_FACTOR) })
}
