import { expect, test } from "vitest"
import { ASKING, CLOSING } from "../../../test/support/labelled-replies.js"
import { asksForAnAnswer } from "./asking.js"

/** How many of each label the rule takes for asking, in the half that it was tuned on (0) or the held-out half (1). */
function matchesIn(half: number) {
  const count = (texts: string[]) => {
    const some = texts.filter((_, index) => index % 2 === half)
    return `${some.filter(asksForAnAnswer).length} of ${some.length}`
  }
  return { asking: count(ASKING), closing: count(CLOSING) }
}

test("the rule finds as many of the labelled replies as docs/messages.md says", () => {
  expect(matchesIn(0)).toEqual({ asking: "27 of 30", closing: "1 of 40" })
  expect(matchesIn(1)).toEqual({ asking: "25 of 30", closing: "2 of 40" })
})

test("a call for an answer is found at either end of a long text, and not in its middle", () => {
  const log = "The step has passed.\n".repeat(500)
  const texts = [`Please review.\n${log}`, `${log}Please review.`, `${log}Please review.\n${log}`]
  expect(texts.map(asksForAnAnswer)).toEqual([true, true, false])
})
