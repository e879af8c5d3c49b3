import fc from "fast-check"
import { expect, test } from "vitest"
import { z } from "zod"
import { operations } from "../../src/contract/operations.js"
import { fromFailure } from "../../src/core/errors.js"
import { oneTeam } from "../access/scene.js"
import { STORY } from "../access/story.js"
import { onEachDatabase } from "../support/databases.js"
import { assertProperty, PROPERTY_TEST_OPTIONS } from "../support/properties.js"
import { expectClearError, oddValue, reshaped } from "./fuzzing.js"

/** Without `wait`, since the clock stands still. */
function fieldsOf(operation) {
  const { properties = {} } = z.toJSONSchema(operations[operation].input, { io: "input", unrepresentable: "any" })
  return Object.keys(properties).filter((field) => field !== "wait")
}

onEachDatabase((dialect) => {
  test(
    "an odd value in any field of any operation is taken, or refused with a cause",
    PROPERTY_TEST_OPTIONS,
    async () => {
      const team = await oneTeam(dialect)
      for (const step of STORY.filter(({ by }) => by !== "nobody")) {
        const valid = step.input(team.known)
        const field = fc.constantFrom("unheard", ...fieldsOf(step.operation))
        const withOddField = fc.tuple(field, oddValue).map(([name, value]) => ({ ...valid, [name]: value }))
        await assertProperty(15, fc.oneof(withOddField, withOddField, reshaped(valid)), async (input) => {
          const answer = await team.attempt(step, input)
          if (answer.error) expectClearError(fromFailure(answer))
        })
        // An odd call may have done this already.
        await team.attempt(step)
      }
      expect(await team.human.call("verify", {})).toMatchObject({ ok: true })
    },
  )
})
