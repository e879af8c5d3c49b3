import fc from "fast-check"

// `EARSHOT_FUZZ=100` makes each run 100 times as long, and `EARSHOT_SEED` gives it other inputs.
const TIMES = Number(process.env.EARSHOT_FUZZ ?? 1)
const SEED = Number(process.env.EARSHOT_SEED ?? 20300107)

/** A test's time limit, which grows with its run. */
export const PROPERTY_TEST_OPTIONS = { timeout: 120_000 * Math.max(1, TIMES) }

/** Tries `check`, which throws if it finds a fault, on this many inputs. */
export function assertProperty(runs: number, inputs, check) {
  const property = fc.asyncProperty(inputs, async (input) => void (await check(input)))
  return fc.assert(property, { seed: SEED, numRuns: Math.ceil(runs * TIMES) })
}
