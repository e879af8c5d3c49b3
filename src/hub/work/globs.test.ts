import fc from "fast-check"
import { expect, test } from "vitest"
import { covers, overlaps, WorkBudget } from "./globs.js"

const AS_REGEXP = { a: "a", b: "b", "*": "[^/]*", "?": "[^/]", "[ab]": "[ab]", "[!a]": "[^a/]", "{a,b}": "[ab]" }

const name = fc
  .array(fc.constantFrom(...Object.keys(AS_REGEXP)), { minLength: 1, maxLength: 2 })
  .filter((steps) => steps.join("") !== "**")
const glob = fc.array(fc.oneof({ arbitrary: name, weight: 4 }, { arbitrary: fc.constant(["**"]), weight: 1 }), {
  minLength: 1,
  maxLength: 3,
})

const toGlob = (names) => names.map((steps) => steps.join("")).join("/")

function matcher(names) {
  const parts = names.map((steps) =>
    steps[0] === "**" ? "(?:[^/]+/)*" : `${steps.map((step) => AS_REGEXP[step]).join("")}/`,
  )
  const pattern = new RegExp(`^${parts.join("")}$`)
  return (path) => pattern.test(`${path}/`)
}

// If two of these globs share a path, they share one of at most four names of at most two letters.
const NAMES = ["a", "b", "aa", "ab", "ba", "bb"]
const pathsOf = (depth) =>
  depth === 1 ? NAMES : [...NAMES, ...pathsOf(depth - 1).flatMap((path) => NAMES.map((last) => `${path}/${last}`))]
const PATHS = pathsOf(4)

test("two globs overlap exactly when some path matches both", () => {
  fc.assert(
    fc.property(glob, glob, (a, b) => {
      expect(overlaps(toGlob(a), toGlob(b))).toBe(PATHS.filter(matcher(a)).some(matcher(b)))
    }),
    { seed: 7, numRuns: 1000 },
  )
})

test("a glob covers exactly the paths that match it", () => {
  fc.assert(
    fc.property(glob, fc.constantFrom(...pathsOf(3)), (names, path) => {
      expect(covers(toGlob(names), path)).toBe(matcher(names)(path))
    }),
    { seed: 7, numRuns: 1000 },
  )
})

test("brackets count as a real name too, and no character of a real path is special", () => {
  expect([covers("app/[id].tsx", "app/[id].tsx"), covers("a.ts", "*.ts")]).toEqual([true, false])
})

test("a glob with too many alternatives is refused", () => {
  expect(() => overlaps("{a,b}".repeat(7), "a")).toThrow("past the limit of 64 alternatives")
})

test("the work budget allows 100 ordinary patterns against 1,000, and refuses intricate ones", () => {
  const compareAll = (wanted, held) => {
    const budget = new WorkBudget()
    return wanted.some((one) => held.some((other) => overlaps(one, other, budget)))
  }
  const numbered = (count, pattern) => Array.from({ length: count }, (_, n) => pattern(n))
  expect(
    compareAll(
      numbered(100, (n) => `src/cart/a${n}/**/*.ts`),
      numbered(1000, (n) => `src/cart/b${n}/*.ts`),
    ),
  ).toBe(false)
  const intricate = (end) => numbered(100, (n) => `${"*a".repeat(490)}${n}${end}`)
  expect(() => compareAll(intricate("x"), intricate("y"))).toThrow("too intricate")
})
