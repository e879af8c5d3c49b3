import { expect, test } from "vitest"
import { nameKey } from "./names.js"
import { closestMatch } from "./suggest.js"

test.for([
  ["@Tess", "#tess"],
  ["Straße", "STRASSE"],
  ["Οδυσσεύς", "ΟΔΥΣΣΕΎΣ"],
  ["zoe\u0308", "Zoë"],
  ["ｔｅｓｓ", "tess"],
])("%s and %s are one name", ([a, b]) => {
  expect(nameKey(a)).toBe(nameKey(b))
})

test("an accent makes another name", () => {
  expect(nameKey("zoe")).not.toBe(nameKey("zoë"))
})

test.for([
  ["tses", "tess"],
  ["REVIWER", "reviewer"],
  ["rev", "reviewer"],
  ["iar", "ira"],
  ["bob", undefined],
  ["", undefined],
])("the closest match to %j is %s", ([typed, meant]) => {
  expect(closestMatch(typed, ["ralph", "tess", "ira", "reviewer"])).toBe(meant)
})
