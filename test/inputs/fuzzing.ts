import fc from "fast-check"
import { expect } from "vitest"
import { EarshotError } from "../../src/core/errors.js"

const SYNTAX = [
  ...`{}[]()<>"'\`\\/,:;.-+*?!#@&%$|=_~^ \t\n\r0`,
  "\r\n",
  "**",
  "..",
  ": ",
  "- ",
  "---",
  "\\u",
  "&a ",
  "*a ",
]
const CHARACTERS = [
  "\0",
  "\x1b[2J",
  "\x85",
  "\xa0",
  "\ufeff",
  "\u2028",
  "\u202e",
  "\u0301",
  "\ud83d",
  "😀",
  "İ",
  "ß",
  "ﷺ",
  "٣",
]
const WORDS = [
  "",
  "null",
  "true",
  "NaN",
  "-1",
  "1e999",
  "9".repeat(20),
  "__proto__",
  "constructor",
  "toString",
  "valueOf",
]

/** A piece of text that parsers trip over. */
export const piece = fc.oneof(...[SYNTAX, CHARACTERS, WORDS].map((list) => fc.constantFrom(...list)))

export const oddText = fc.oneof(
  fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join("")),
  fc.string({ unit: "binary" }),
)

/** Any JSON, with the keys that mean something to JavaScript. */
export const oddValue = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, true, false, 0, -1, 1.5, 2 ** 31, 2 ** 53, 1e308),
    oddText,
    fc.array(tie("value"), { maxLength: 3 }),
    fc.array(fc.tuple(fc.constantFrom(...WORDS), tie("value")), { maxLength: 3 }).map(Object.fromEntries),
  ),
})).value

// fast-check's own numbers favour the ends of a range.
const place = fc.noBias(fc.nat(9999))

/** One of the samples, with a few stretches cut out, put in or repeated. */
export function damaged(...samples: string[]) {
  const edit = fc.record({
    at: place,
    cut: fc.constantFrom(0, 0, 1, 3, 20),
    piece,
    times: fc.constantFrom(1, 1, 1, 1, 2, 3000),
  })
  const apply = (text, { at, cut, piece, times }) => {
    const start = at % (text.length + 1)
    return text.slice(0, start) + (piece || text.slice(start, start + cut)).repeat(times) + text.slice(start + cut)
  }
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([sample, edits]) => edits.reduce(apply, sample))
}

/** One of the samples, with a few values at any depth replaced or left out. */
export function reshaped(...samples: object[]) {
  const edit = fc.tuple(place, fc.option(oddValue, { nil: undefined }))
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 2 }))
    .map(([sample, edits]) => {
      const copy = structuredClone(sample)
      const places = placesIn(copy)
      for (const [at, value] of places.length > 0 ? edits : []) {
        const [holder, key] = places[at % places.length]
        holder[key] = value
      }
      return JSON.parse(JSON.stringify(copy))
    })
}

/** Each value inside, as its holder and its key. */
export function placesIn(value) {
  if (typeof value !== "object" || value === null) return []
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])])
}

/** JSON text that is damaged as text, or in its shape. */
export function damagedJson(...samples: object[]) {
  const asText = (value) => JSON.stringify(value)
  return fc.oneof(damaged(...samples.map(asText)), reshaped(...samples).map(asText))
}

/** The same word as someone else would type it. */
export function retyped(word: string) {
  return fc.tuple(fc.constantFrom("", " "), fc.mixedCase(fc.constant(word))).map(([gap, typed]) => gap + typed + gap)
}

const RUNTIME_ERROR =
  /Cannot (read|convert)|is not (a function|iterable)|call stack|circular structure|Invalid (time|string|array)|URI malformed/

export function expectClearError(error) {
  if (!(error instanceof EarshotError)) throw error
  expect(error.code).toMatch(/^(?!internal$)./)
  expect(error.message, "a refusal is one short line that a terminal can show").toMatch(/^\P{Cc}{5,1000}$/u)
  expect(error.message, "a refusal is not a disguised bug").not.toMatch(RUNTIME_ERROR)
}

/** The value, or undefined after a refusal that names its cause. Anything else fails the test. */
export async function valueOrRefusal(parse) {
  try {
    return await parse()
  } catch (error) {
    expectClearError(error)
  }
}
