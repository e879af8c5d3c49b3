/** With EARSHOT_MATRIX=sample, as in .ci/run, tests that repeat for each client, Node version or screen size run for only some. */
export const IS_SAMPLE = process.env.EARSHOT_MATRIX === "sample"

/** All the items or, in a sample, every `step`th. Callers that take different turns cover all the items between them. */
export function sampled<Item>(items: readonly Item[], turn: number, step = 4): Item[] {
  return items.filter((_, index) => !IS_SAMPLE || index % step === turn % step)
}
