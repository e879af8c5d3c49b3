import fc from "fast-check"
import { describe, expect, test } from "vitest"
import { agent, DANA, decide, FINN, HUMAN, SAM, TESS, team } from "../../../../test/support/router.js"

const exchangeWith = (id, age = 30_000) => [
  { from: HUMAN, to: [id], text: "Any news?", age },
  { from: id, to: [HUMAN], text: "Nearly there.", age },
]

describe("with an empty digest", () => {
  test.for([
    ["why is this query slow?", DANA],
    ["the login button is misaligned", FINN],
    ["can someone fix the flaky test?", TESS],
    ["is that CVE a risk for us?", SAM],
    ["Tess said the query is slow, why?", DANA],
    ["I went through what we did with the customer last night and noticed that the button sits in an odd place", FINN],
  ])("a bare role is enough for %j", ([text, id]) => {
    expect(decide(text)).toMatchObject({ mode: "solo", responders: [id], basis: "topic", contenders: [] })
  })

  test("the reason names the words that decided", () => {
    expect(decide("why is this query slow?").reason).toBe('dana covers "query" (database)')
  })

  test.for([
    [{ description: "Keeps the invoices in order." }, "where is the invoice?"],
    [{ skills: ["invoicing"] }, "where is the invoice?"],
    [{ subjects: ["payment gateway"] }, "PaymentGateway throws"],
    [{ description: "Отвечает за платежи" }, "что с платежами?"],
    [{ description: "负责数据库" }, "数据库为什么这么慢"],
  ])("the profile %j attracts %j", ([profile, text]) => {
    expect(decide(text, { candidates: [...team(), agent(9, "pat", profile)] }).responders).toEqual([9])
  })

  test("a post with no evidence goes to the lead, as a guess", () => {
    const decision = decide("what's for lunch?", { candidates: [...team(), agent(9, "ada", { role: "Lead" })] })
    expect(decision).toMatchObject({ mode: "solo", basis: "guess", responders: [9] })
    expect(decision.confidence).toBeLessThan(0.3)
    expect(decision.contenders.length).toBeGreaterThan(1)
  })
})

describe("names", () => {
  test("a name outweighs topic and conversation", () => {
    const decision = decide("Finn, why is this query slow?", { conversation: exchangeWith(DANA) })
    expect(decision).toMatchObject({ mode: "solo", responders: [FINN], basis: "name", confidence: 1, contenders: [] })
  })

  test("a post to everyone goes to all in parallel", () => {
    expect(decide("Everyone, what is left?")).toMatchObject({ mode: "parallel", responders: [TESS, DANA, FINN, SAM] })
  })

  test("'you both' are the last two that the author talked with", () => {
    const conversation = [TESS, SAM, FINN].flatMap((id) => exchangeWith(id))
    expect(decide("Do you both agree?", { conversation }).responders.toSorted()).toEqual([FINN, SAM])
  })
})

describe("the conversation", () => {
  test.for(["why?", "and on Friday?", "go ahead", "how long would the rest of that take you?"])(
    "the follow-up %j goes to the last partner",
    (text) => {
      const conversation = [...exchangeWith(TESS), ...exchangeWith(FINN)]
      expect(decide(text, { conversation })).toMatchObject({ responders: [FINN], basis: "conversation" })
    },
  )

  test("a follow-up goes to the last partner even before that has answered", () => {
    expect(decide("and why is that?", { conversation: exchangeWith(FINN).slice(0, 1) }).responders).toEqual([FINN])
  })

  test("a clear new topic outweighs a long conversation", () => {
    const conversation = Array.from({ length: 20 }, () => exchangeWith(FINN)).flat()
    expect(decide("why is this query slow?", { conversation }).responders).toEqual([DANA])
  })

  test("an hour-old exchange still beats a guess, but with less confidence", () => {
    const [fresh, old] = [1000, 3_600_000].map((age) => decide("why?", { conversation: exchangeWith(FINN, age) }))
    expect(old.responders).toEqual([FINN])
    expect(old.confidence).toBeLessThan(fresh.confidence)
  })

  test("an exchange between others doesn't outweigh the author's own", () => {
    const theirs = [{ from: SAM, to: [TESS], text: "Ready.", age: 0 }]
    expect(decide("why?", { conversation: [...exchangeWith(FINN), ...theirs] }).responders).toEqual([FINN])
  })
})

describe("availability", () => {
  const QUERY = "why is this query slow?"

  test("a resting agent gives way to its buffer", () => {
    const decision = decide(QUERY, { candidates: team({ dana: { standIn: FINN } }) })
    expect(decision.responders).toEqual([FINN])
    expect(decision.reason).toBe('finn stands in for dana, who is resting and covers "query" (database)')
  })

  test("a resting buffer gives way to its own buffer", () => {
    const candidates = team({ dana: { standIn: FINN }, finn: { standIn: SAM } })
    expect(decide(QUERY, { candidates }).responders).toEqual([SAM])
  })

  test.for([{ dana: { standIn: 99 } }, { dana: { standIn: FINN }, finn: { standIn: DANA } }])(
    "a resting agent keeps the question if no buffer in the room is awake",
    (changes) => {
      expect(decide(QUERY, { candidates: team(changes) }).responders).toEqual([DANA])
    },
  )

  test("a clear question waits for an offline agent", () => {
    const decision = decide(QUERY, { candidates: team({ dana: { isOffline: true } }) })
    expect(decision.responders).toEqual([DANA])
    expect(decision.standings[0].evidence).toContain("is offline")
  })

  test("being offline breaks a tie", () => {
    const candidates = team({ dana: { isOffline: true }, sam: { role: "database" } })
    expect(decide(QUERY, { candidates }).responders).toEqual([SAM])
  })
})

describe("outcomes", () => {
  test("clauses for two agents are answered in parallel", () => {
    const { mode, standings } = decide("Add an index to the table, and fix the CSS of the modal")
    expect(mode).toBe("parallel")
    expect(Object.fromEntries(standings.slice(0, 2).map(({ id, scope }) => [id, scope]))).toEqual({
      [DANA]: ["add", "index", "table"],
      [FINN]: ["fix", "css", "modal"],
    })
  })

  test("two agents that know a topic synthesize only if the post asks for judgement", () => {
    const candidates = team({ dana: { subjects: ["caching"] }, finn: { subjects: ["caching"] } })
    expect(decide("How should we do caching?", { candidates })).toMatchObject({
      mode: "synthesis",
      responders: [DANA, FINN],
    })
    expect(decide("Is caching on?", { candidates })).toMatchObject({ mode: "solo", contenders: [DANA, FINN] })
  })
})

test("any text gets a valid decision, whatever the order of the candidates", () => {
  const piece = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("@tess", "Sam,", "query", "css.", "and", "\n"))
  const standIn = fc.constantFrom(null, null, TESS, DANA, 99)
  const property = fc.property(fc.array(piece), standIn, standIn, (pieces, first, second) => {
    const candidates = team({ tess: { standIn: first }, dana: { standIn: second } })
    const decision = decide(pieces.join(" "), { candidates })
    expect(decision.responders[0]).toBe(decision.standings[0].id)
    expect(decision.standings.map(({ score }) => score >= 0 && score <= 1)).toEqual([true, true, true, true])
    expect(decide(pieces.join(" "), { candidates: candidates.toReversed() })).toEqual(decision)
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})
