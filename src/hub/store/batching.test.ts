import fc from "fast-check"
import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam } from "../../../test/support/team.js"

const agent = fc.constantFrom("ralph", "tess", "ira")
const name = fc.constantFrom("ralph", "tess", "ira", "sam")
const earlier = fc.nat(2)

// A number in place of an id stands for one of the requests that are sent beforehand.
const call = fc.oneof(
  fc.tuple(
    agent,
    fc.constant("send"),
    fc.record({
      to: fc.oneof(name, fc.constant("all")),
      text: fc.constantFrom("a", "b"),
      kind: fc.constantFrom("request", "heads_up", "ingest"),
      priority: fc.constantFrom("low", "urgent"),
      key: fc.constantFrom(undefined, "k"),
    }),
  ),
  fc.tuple(
    agent,
    fc.constant("send"),
    fc.record({ replyTo: earlier, text: fc.constant("re"), kind: fc.constantFrom("response", "rejection") }),
  ),
  fc.tuple(agent, fc.constant("send"), fc.record({ replaces: earlier, to: name, text: fc.constant("new") })),
  fc.tuple(
    agent,
    fc.constant("take"),
    fc.record({ limit: fc.integer({ min: 1, max: 3 }), reader: fc.constantFrom("a", "b") }),
  ),
  fc.tuple(agent, fc.constantFrom("ack", "release"), fc.record({ ids: earlier })),
  fc.tuple(agent, fc.constant("withdraw"), fc.record({ id: earlier })),
  fc.tuple(fc.constant("human"), fc.constantFrom("join", "retire", "pause", "resume"), fc.record({ name })),
)

/** Every result, and the state afterwards, with each random id replaced by its message's place in the log. */
async function outcomeOf(dialect, batches) {
  const { as, human, sql } = await startTeam(dialect)
  const ids = []
  for (const sender of ["ralph", "tess", "ira"]) ids.push((await as(sender).request("all", "Ready?")).id)
  const run = ([speaker, operation, written]) => {
    const input = { ...written }
    for (const field of ["id", "ids", "replyTo", "replaces"]) if (field in input) input[field] = ids[input[field]]
    return as(speaker)
      .call(operation, input)
      .catch(({ code, message }) => ({ code, message }))
  }
  const results = []
  for (const batch of batches) results.push(...(await Promise.all(batch.map(run))))

  const { events } = await human.call("audit", { limit: 1000 })
  let outcome = JSON.stringify({
    results,
    events: events.map(({ hash, data: { digest, ...data }, ...event }) => ({ ...event, data })),
    history: await human.call("history", { limit: 1000 }),
    status: await human.call("status", {}),
    deliveries: await sql("select * from deliveries order by recipient, message"),
  })
  for (const { id, seq } of await sql("select id, seq from messages")) outcome = outcome.replaceAll(id, `#${seq}`)
  expect(await human.call("verify", {})).toMatchObject({ ok: true })
  return JSON.parse(outcome)
}

onEachDatabase((dialect) => {
  test("any batching of calls gives the same results as one at a time", async () => {
    const batch = fc.array(call, { minLength: 2, maxLength: 12, size: "max" })
    await fc.assert(
      fc.asyncProperty(fc.array(batch, { minLength: 2, maxLength: 4 }), async (batches) => {
        const oneAtATime = batches.flat().map((one) => [one])
        expect(await outcomeOf(dialect, batches)).toEqual(await outcomeOf(dialect, oneAtATime))
      }),
      // Each run keeps its connections until the test ends, and PostgreSQL allows only so many.
      { seed: 20300107, numRuns: dialect === "sqlite" ? 25 : 6, endOnFailure: true },
    )
  })
})
