import fc from "fast-check"
import { expect, test } from "vitest"
import { parseScope, resolveBids } from "./outcome.js"

const bid = (id, score, scope, wantsSynthesis = true) => ({ id, score, scope: parseScope(scope), wantsSynthesis })

test.for([
  ["a lead of more than 0.3", [bid(1, 0.6, "css"), bid(2, 0.91, "sql")], "solo", [2]],
  ["a lead of exactly 0.3", [bid(1, 0.6, "css"), bid(2, 0.9, "sql")], "parallel", [2, 1]],
  ["one at 0.5", [bid(1, 0.5, "css"), bid(2, 0.6, "sql")], "solo", [2]],
  [
    "overlap and both wanting a synthesis",
    [bid(1, 0.8, "the Queries"), bid(2, 0.75, "a slow query")],
    "synthesis",
    [1, 2],
  ],
  ["overlap and only the first wanting a synthesis", [bid(1, 0.8, "sql"), bid(2, 0.75, "sql", false)], "solo", [1]],
  ["overlap and only the second wanting a synthesis", [bid(1, 0.8, "sql", false), bid(2, 0.75, "sql")], "solo", [1]],
  ["overlap and one at 0.7", [bid(1, 0.8, "sql"), bid(2, 0.7, "sql")], "solo", [1]],
  ["an empty scope, which overlaps any other", [bid(1, 0.6, ""), bid(2, 0.6, "sql")], "solo", [1]],
  ["a third with the second's scope", [bid(1, 0.9, "sql"), bid(2, 0.8, "css"), bid(3, 0.7, "css")], "parallel", [1, 2]],
  ["no entries", [], "solo", []],
])("bids with %s are resolved", ([, bids, mode, responders]) => {
  expect(resolveBids(bids)).toEqual({ mode, responders })
})

test("the order of the bids never matters", () => {
  const terms = fc.tuple(
    fc.constantFrom(0.4, 0.6, 0.8, 0.9),
    fc.constantFrom("", "sql", "css", "sql css"),
    fc.boolean(),
  )
  const property = fc.property(fc.array(terms, { maxLength: 5 }), (all) => {
    const bids = all.map((each, id) => bid(id, ...each))
    expect(resolveBids(bids.toReversed())).toEqual(resolveBids(bids))
  })
  fc.assert(property, { seed: 1 })
})

test("a stated scope is reduced to its keywords", () => {
  expect(parseScope("I can take the indexes, and the Query plan")).toEqual(["indexes", "query", "plan"])
})
