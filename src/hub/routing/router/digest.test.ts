import fc from "fast-check"
import { expect, test } from "vitest"
import { agent, DANA, decide, FINN, HUMAN, SAM, TESS, teach, team } from "../../../../test/support/router.js"
import { Digest } from "./digest.js"
import { MOST_TRACES } from "./digest-state.js"
import { summarize } from "./digest-summary.js"

const INVOICES = [
  "where is the invoice for March?",
  "resend that invoice",
  "the invoice total is off",
  "void an invoice",
]
const times = (count, texts) => Array.from({ length: count }, () => texts).flat()
const scoreOf = (id, text, digest) => decide(text, { digest }).standings.find((each) => each.id === id).score

test("it learns a topic that no profile has", () => {
  const digest = teach(Digest.empty(), SAM, INVOICES)
  expect(decide("are invoices late?", { digest })).toMatchObject({
    responders: [SAM],
    reason: 'sam has handled "invoices" before',
  })
  expect(digest.lessons).toBe(4)
})

test("a busy agent doesn't draw the others' topics", () => {
  const digest = teach(Digest.empty(), DANA, times(20, ["can someone check the index?", "why is this query slow?"]))
  expect(decide("can someone check the css?", { digest }).responders).toEqual([FINN])
})

test("an override teaches more than an answer, and an answer more than a claim", () => {
  const [claim, answer, override] = ["claim", "answer", "override"].map((source) =>
    scoreOf(SAM, "is the invoice paid in full?", teach(Digest.empty(), SAM, "void an invoice", { source })),
  )
  expect(claim).toBeLessThan(answer)
  expect(answer).toBeLessThan(override)
})

test("one override outweighs a profile, a history and the conversation, and leaves other topics alone", () => {
  const text = "why is the billing migration stuck?"
  const digest = teach(Digest.empty(), DANA, times(10, [text, "why is this query slow?"]))
  teach(digest, TESS, text, { source: "override", wrong: [DANA] })
  const conversation = [{ from: DANA, to: [HUMAN], text: "Done.", age: 0 }]
  expect(decide(text, { digest, conversation })).toMatchObject({ mode: "solo", responders: [TESS] })
  expect(decide("the billing migration is stuck again", { digest }).responders).toEqual([TESS])
  expect(decide("why is this query slow?", { digest }).responders).toEqual([DANA])
})

test("giving a post up counts against an agent", () => {
  const digest = teach(Digest.empty(), SAM, INVOICES[0])
  const before = scoreOf(SAM, "is the invoice paid?", digest)
  teach(digest, [], INVOICES[0], { source: "claim", wrong: [SAM] })
  expect(scoreOf(SAM, "is the invoice paid?", digest)).toBeLessThan(before)
})

test("an override to two makes them complements on that topic", () => {
  const digest = teach(Digest.empty(), [DANA, SAM], "rotate the replica password", { source: "override" })
  expect(decide("the replica password must be rotated", { digest }).mode).toBe("parallel")
  expect(decide("the replica password expires tonight", { digest }).mode).toBe("synthesis")
  expect(summarize(digest, team()).complements).toEqual([
    { ids: [DANA, SAM], topics: ["rotate", "replica", "password"] },
  ])
})

test("it follows a topic to whoever answers it now", () => {
  const digest = teach(Digest.empty(), SAM, times(50, INVOICES))
  teach(digest, FINN, times(2, INVOICES))
  expect(decide("is the invoice out?", { digest }).responders).toEqual([FINN])
})

test("an agent that keeps losing its topics is no longer taken at its profile's word", () => {
  const texts = ["why is this query slow?", "add an index", "the schema", "a deadlock", "drop the column", "a backup"]
  const digest = teach(Digest.empty(), DANA, times(5, texts))
  expect(scoreOf(DANA, "vacuum it", digest)).toBeGreaterThan(0.9)
  teach(digest, FINN, texts)
  expect(scoreOf(DANA, "vacuum it", digest)).toBeLessThan(0.6)
})

test("follow-ups with another agent cost the usual one nothing", () => {
  const digest = teach(Digest.empty(), SAM, times(10, INVOICES))
  teach(digest, FINN, ["where is that?", "is it off?", "for that?", "where?", "is the other off?", "an?", "the?"])
  expect(scoreOf(SAM, "void the invoice", digest)).toBeGreaterThan(0.95)
})

test("new roles take effect at once, and last", () => {
  const digest = teach(Digest.empty(), DANA, times(30, ["why is this query slow?"]))
  const members = team({ dana: { role: "frontend" }, finn: { role: "database" } })
  expect(decide("why is this query slow?", { digest, candidates: members }).responders).toEqual([FINN])
  teach(digest, TESS, "the suite is red", { members })
  expect(decide("why is this query slow?", { digest, candidates: members }).responders).toEqual([FINN])
})

test("adding to a profile forgets nothing", () => {
  const digest = teach(Digest.empty(), SAM, INVOICES)
  const candidates = team({ sam: { subjects: ["payroll", "taxes", "audits"] } })
  expect(decide("resend that invoice", { digest, candidates })).toEqual(decide("resend that invoice", { digest }))
})

test("the summary gives topics, and suggests what a profile lacks", () => {
  const digest = teach(Digest.empty(), SAM, INVOICES)
  teach(digest, DANA, times(4, ["is the database up?"]))
  const { agents, suggestions } = summarize(digest, team())
  expect(agents[3]).toMatchObject({ id: SAM, lessons: 4 })
  expect(agents[3].topics[0]).toEqual({ topic: "invoice", confidence: 0.79 })
  expect(agents[0]).toEqual({ id: TESS, lessons: 0, topics: [] })
  expect(suggestions).toEqual([{ id: SAM, subjects: ["invoice"] }])
  expect(summarize(digest, team({ sam: { subjects: ["Invoices"] } })).suggestions).toEqual([])
})

test("a snapshot and a replay equal never having stopped", () => {
  const ids = fc.subarray([TESS, DANA, FINN, SAM, 99])
  const lesson = fc.record({
    text: fc.oneof(fc.constantFrom(...INVOICES, "__proto__"), fc.string({ unit: "binary" })),
    right: ids,
    wrong: ids,
    source: fc.constantFrom("answer", "claim", "override"),
  })
  const step = fc.tuple(lesson, fc.constantFrom("security", "tester"), fc.boolean())
  const property = fc.property(fc.array(step, { maxLength: 20 }), (steps) => {
    const steady = Digest.empty()
    let restarted = Digest.empty()
    for (const [each, role, restarts] of steps) {
      steady.learn(each, team({ sam: { role } }))
      restarted.learn(each, team({ sam: { role } }).toReversed())
      if (restarts) restarted = Digest.parse(restarted.serialize())
    }
    expect(restarted.serialize()).toBe(steady.serialize())
    expect(steady.serialize()).not.toContain("null")
  })
  fc.assert(property, { seed: 1 })
})

test("it stays bounded, keeps what recurs, and forgets alike after a restart", () => {
  const noise = fc.sample(fc.stringMatching(/^([a-z]{8} ){20}$/), { seed: 1, numRuns: 300 })
  const members = [...team(), agent(9, "pat")]
  const steady = teach(teach(Digest.empty(), SAM, INVOICES, { members }), 9, noise.slice(0, 150), { members })
  const restarted = Digest.parse(steady.serialize())
  for (const digest of [steady, restarted]) teach(digest, 9, noise.slice(150), { members })
  expect(steady.memory.traces.size).toBeLessThanOrEqual(MOST_TRACES)
  expect(steady.memory.traces.size).toBeGreaterThan(MOST_TRACES * 0.8)
  expect(restarted.serialize() === steady.serialize()).toBe(true)
  expect(decide("invoice", { digest: steady, candidates: members }).responders).toEqual([SAM])
})

test.for([
  ["{", "database_damaged"],
  ['{"format":1}', "database_damaged"],
  ['{"format":2}', "database_newer"],
])("the snapshot %j is refused", ([text, code]) => {
  expect(() => Digest.parse(text)).toThrow(expect.objectContaining({ code }))
})
