import fc from "fast-check"
import { expect, test } from "vitest"
import { agent, DANA, decide, FINN, HUMAN, SAM, TESS, teach, team } from "../../../../test/support/router.js"
import { emptyDigest, learn } from "./digest.js"
import { parseDigest, serializeDigest } from "./digest-format.js"
import { MAX_FEATURES } from "./digest-state.js"
import { summarize } from "./digest-summary.js"

const INVOICES = [
  "where is the invoice for March?",
  "resend that invoice",
  "the invoice total is off",
  "void an invoice",
]
const times = (count, texts) => Array.from({ length: count }, () => texts).flat()
const scoreOf = (id, text, digest) => decide(text, { digest }).standings.find((each) => each.id === id).score

test("the digest learns a topic that no profile has", () => {
  const digest = teach(emptyDigest(), SAM, INVOICES)
  expect(decide("are invoices late?", { digest })).toMatchObject({
    responders: [SAM],
    reason: 'sam has taken or been given posts about "invoices"',
  })
  expect(digest.lessons).toBe(4)
})

test("an agent with many lessons doesn't attract other agents' topics", () => {
  const digest = teach(emptyDigest(), DANA, times(20, ["can someone check the index?", "why is this query slow?"]))
  expect(decide("can someone check the css?", { digest }).responders).toEqual([FINN])
})

test("an override teaches more than an answer, and an answer more than a claim", () => {
  const [claim, answer, override] = ["claim", "answer", "override"].map((source) =>
    scoreOf(SAM, "is the invoice paid in full?", teach(emptyDigest(), SAM, "void an invoice", { source })),
  )
  expect(claim).toBeLessThan(answer)
  expect(answer).toBeLessThan(override)
})

test("one override outweighs a profile, a history and the conversation, and leaves other topics alone", () => {
  const text = "why is the billing migration stuck?"
  const digest = teach(emptyDigest(), DANA, times(10, [text, "why is this query slow?"]))
  teach(digest, TESS, text, { source: "override", wrong: [DANA] })
  const conversation = [{ from: DANA, to: [HUMAN], text: "Done.", age: 0 }]
  expect(decide(text, { digest, conversation })).toMatchObject({ mode: "solo", responders: [TESS] })
  expect(decide("the billing migration is stuck again", { digest }).responders).toEqual([TESS])
  expect(decide("why is this query slow?", { digest }).responders).toEqual([DANA])
})

test("deferring a post lowers the agent's score for similar posts", () => {
  const digest = teach(emptyDigest(), SAM, INVOICES[0])
  const before = scoreOf(SAM, "is the invoice paid?", digest)
  teach(digest, [], INVOICES[0], { source: "claim", wrong: [SAM] })
  expect(scoreOf(SAM, "is the invoice paid?", digest)).toBeLessThan(before)
})

test("an override to two agents makes them complements on that topic", () => {
  const digest = teach(emptyDigest(), [DANA, SAM], "rotate the replica password", { source: "override" })
  expect(decide("the replica password must be rotated", { digest }).mode).toBe("parallel")
  expect(decide("the replica password expires tonight", { digest }).mode).toBe("synthesis")
  expect(summarize(digest, team()).complements).toEqual([
    { members: ["dana", "sam"], topics: ["rotate", "replica", "password"] },
  ])
})

test("a topic moves to the agent that has answered it lately", () => {
  const digest = teach(emptyDigest(), SAM, times(50, INVOICES))
  teach(digest, FINN, times(2, INVOICES))
  expect(decide("is the invoice out?", { digest }).responders).toEqual([FINN])
})

test("the profile of an agent that keeps losing its topics counts for less", () => {
  const texts = ["why is this query slow?", "add an index", "the schema", "a deadlock", "drop the column", "a backup"]
  const digest = teach(emptyDigest(), DANA, times(5, texts))
  expect(scoreOf(DANA, "vacuum it", digest)).toBeGreaterThan(0.9)
  teach(digest, FINN, texts)
  expect(scoreOf(DANA, "vacuum it", digest)).toBeLessThan(0.6)
})

test("follow-ups that another agent answers don't lower an agent's score on its topic", () => {
  const digest = teach(emptyDigest(), SAM, times(10, INVOICES))
  teach(digest, FINN, ["where is that?", "is it off?", "for that?", "where?", "is the other off?", "an?", "the?"])
  expect(scoreOf(SAM, "void the invoice", digest)).toBeGreaterThan(0.95)
})

test("swapped roles take effect at once, and still hold after the next lesson", () => {
  const digest = teach(emptyDigest(), DANA, times(30, ["why is this query slow?"]))
  const members = team({ dana: { role: "frontend" }, finn: { role: "database" } })
  expect(decide("why is this query slow?", { digest, candidates: members }).responders).toEqual([FINN])
  teach(digest, TESS, "the suite is red", { members })
  expect(decide("why is this query slow?", { digest, candidates: members }).responders).toEqual([FINN])
})

test("adding to a profile forgets nothing", () => {
  const digest = teach(emptyDigest(), SAM, INVOICES)
  const candidates = team({ sam: { subjects: ["payroll", "taxes", "audits"] } })
  expect(decide("resend that invoice", { digest, candidates })).toEqual(decide("resend that invoice", { digest }))
})

test("the summary gives topics, and suggests what a profile lacks", () => {
  const digest = teach(emptyDigest(), SAM, INVOICES)
  teach(digest, DANA, times(4, ["is the database up?"]))
  const { agents, suggestions } = summarize(digest, team())
  expect(agents[3]).toMatchObject({ name: "sam", lessons: 4 })
  expect(agents[3].topics[0]).toEqual({ topic: "invoice", confidence: 0.79 })
  expect(agents[0]).toEqual({ name: "tess", lessons: 0, topics: [] })
  expect(suggestions).toEqual([{ name: "sam", subjects: ["invoice"] }])
  expect(summarize(digest, team({ sam: { subjects: ["Invoices"] } })).suggestions).toEqual([])
})

test("a digest that is stored and loaded between lessons equals one that never was", () => {
  const ids = fc.subarray([TESS, DANA, FINN, SAM, 99])
  const lesson = fc.record({
    text: fc.oneof(fc.constantFrom(...INVOICES, "__proto__"), fc.string({ unit: "binary" })),
    right: ids,
    wrong: ids,
    source: fc.constantFrom("answer", "claim", "override"),
  })
  const step = fc.tuple(lesson, fc.constantFrom("security", "tester"), fc.boolean())
  const property = fc.property(fc.array(step, { maxLength: 20 }), (steps) => {
    const steady = emptyDigest()
    let restarted = emptyDigest()
    for (const [each, role, restarts] of steps) {
      learn(steady, each, team({ sam: { role } }))
      learn(restarted, each, team({ sam: { role } }).toReversed())
      if (restarts) restarted = parseDigest(serializeDigest(restarted))
    }
    expect(serializeDigest(restarted)).toBe(serializeDigest(steady))
    expect(serializeDigest(steady)).not.toContain("null")
  })
  fc.assert(property, { seed: 1 })
})

test("pruning bounds the features, keeps recurring ones, and is the same after a restart", () => {
  const noise = fc.sample(fc.stringMatching(/^([a-z]{8} ){20}$/), { seed: 1, numRuns: 300 })
  const members = [...team(), agent(9, "pat")]
  const steady = teach(teach(emptyDigest(), SAM, INVOICES, { members }), 9, noise.slice(0, 150), { members })
  const restarted = parseDigest(serializeDigest(steady))
  for (const digest of [steady, restarted]) teach(digest, 9, noise.slice(150), { members })
  expect(steady.features.size).toBeLessThanOrEqual(MAX_FEATURES)
  expect(steady.features.size).toBeGreaterThan(MAX_FEATURES * 0.8)
  expect(serializeDigest(restarted) === serializeDigest(steady)).toBe(true)
  expect(decide("invoice", { digest: steady, candidates: members }).responders).toEqual([SAM])
})

test.for([
  ["{", "database_damaged"],
  ['{"format":1}', "database_damaged"],
  ['{"format":2}', "database_newer"],
])("the stored digest %j is refused", ([text, code]) => {
  expect(() => parseDigest(text)).toThrow(expect.objectContaining({ code }))
})
