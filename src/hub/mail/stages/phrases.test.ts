import { expect, test } from "vitest"
import { containsPhrase } from "./phrases.js"

test.for([
  ["api", "The API, again", "A rapid therapist"],
  ["personal data", "PERSONAL_DATA", "personal database"],
  ["third party", "a third-\nparty", "third of the party"],
  ["chang*", "It changed", "unchanged"],
  ["require* chang*", "requirements changed", "requirements unchanged"],
  ["production", "to \x1b[31mproduction\x1b[0m", "re\x1b[31mproduction"],
  ["c++", "in C++17", "in c"],
  ["v1.2 (beta)", "v1.2 (beta)", "v1x2 beta"],
  ["données", "les DONNÉES", "abandonnées"],
  ["個人情報", "これは個人情報です", "個人の情報"],
])("the phrase %j is in %j and not in %j", ([phrase, holding, lacking]) => {
  expect([containsPhrase(holding, [phrase]), containsPhrase(lacking, [phrase])]).toEqual([true, false])
})

test("an empty list of phrases matches nothing", () => {
  expect(containsPhrase("anything", [])).toBe(false)
})
