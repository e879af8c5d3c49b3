import { expect, test } from "vitest"
import { canonicalJson, parseJson } from "./json.js"

test.for(["9007199254740993", '{"id":-12345678901234567890}', "[1e999]", '["\\\\",9007199254740993]'])(
  "%s is refused, since parsing would change its number",
  (json) => {
    expect(() => parseJson(json, "the data")).toThrow("too large to keep exactly")
  },
)

test.for(["9007199254740991", "1e308", "0.30000000000000004", '"9007199254740993"', '"\\"9007199254740993"'])(
  "%s is kept",
  (json) => {
    expect(parseJson(`\ufeff${json}`, "the data")).toEqual(JSON.parse(json))
  },
)

test("the order of keys makes no difference to canonical JSON, and the order of items does", () => {
  expect(canonicalJson({ b: [{ y: 1, x: 2 }], a: 0 })).toBe(canonicalJson({ a: 0, b: [{ x: 2, y: 1 }] }))
  expect(canonicalJson([1, 2])).not.toBe(canonicalJson([2, 1]))
})
