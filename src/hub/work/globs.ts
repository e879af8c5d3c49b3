import { EarshotError } from "../../core/errors.js"
import { isMacos, isWindows } from "../../core/system/platform.js"
import { quoted } from "../../core/text.js"

// Whether two globs can match the same path. Libraries match a glob against a path, but a reservation may be of files
// that don't exist yet. The syntax is the usual one: * ? [a-z] {a,b} and **.

// Comparing two globs costs the product of their lengths, and blocks the writer meanwhile.
const MAX_ALTERNATIVES = 64
const MAX_CHARACTERS = 2000
const MAX_STEPS = 5_000_000
const IGNORES_CASE = isMacos() || isWindows()

type Range = readonly [number, number]
/** Any run of characters, or one character out of these ranges. */
type Step = "*" | readonly Range[]
/** Any number of folders, or one name. */
type Segment = "**" | readonly Step[]

const LAST_CHARACTER = 0x10ffff

export function isGlob(pattern: string): boolean {
  return /[*?[{]/.test(pattern)
}

/** Bounds the work of all the comparisons in one call, since the team's writer waits for them. */
export class WorkBudget {
  private left = MAX_STEPS
  private readonly parsed = new Map<string, Segment[][]>()

  spend(steps: number): void {
    this.left -= steps
    if (this.left >= 0) return
    throw new EarshotError(
      "too_large",
      "these patterns and the reserved ones are too many, or too intricate, to compare.",
      "Give fewer or plainer ones, or release some that are held.",
    )
  }

  alternativesOf(pattern: string): Segment[][] {
    const alternatives = this.parsed.get(pattern) ?? alternativesOf(pattern)
    if (!this.parsed.has(pattern)) this.spend(alternatives.flat(2).length * 4)
    this.parsed.set(pattern, alternatives)
    return alternatives
  }
}

/** A pattern that ends in `/` is a folder, and covers all that is in it. */
export function overlaps(a: string, b: string, budget = new WorkBudget()): boolean {
  const others = budget.alternativesOf(b)
  return budget.alternativesOf(a).some((one) => others.some((other) => pathsOverlap(one, other, budget)))
}

/** Whether the pattern matches a real path, in which no character is special. */
export function covers(pattern: string, path: string, budget = new WorkBudget()): boolean {
  budget.spend(path.length)
  const file = foldCase(path)
    .split("/")
    .map((name) => [...name].map(literal))
  return budget.alternativesOf(pattern).some((one) => pathsOverlap(one, file, budget))
}

function pathsOverlap(a: readonly Segment[], b: readonly Segment[], budget: WorkBudget): boolean {
  return sequencesOverlap<readonly Step[], "**">(a, b, "**", budget, namesOverlap)
}

function namesOverlap(a: readonly Step[], b: readonly Step[], budget: WorkBudget): boolean {
  return sequencesOverlap<readonly Range[], "*">(a, b, "*", budget, (ours, theirs) => {
    budget.spend(ours.length * theirs.length - 1)
    return ours.some(([from, to]) => theirs.some(([start, end]) => from <= end && start <= to))
  })
}

/** Searches the pairs of positions that both sequences can reach on the same input. `star` matches any run of items. */
function sequencesOverlap<Item, Star extends string>(
  a: readonly (Item | Star)[],
  b: readonly (Item | Star)[],
  star: Star,
  budget: WorkBudget,
  itemsOverlap: (a: Item, b: Item, budget: WorkBudget) => boolean,
): boolean {
  const width = b.length + 1
  const reached = new Set([0])
  for (const place of reached) {
    budget.spend(1)
    const [ours, theirs] = [a[Math.floor(place / width)], b[place % width]]
    if (ours === undefined && theirs === undefined) return true
    if (ours === star || theirs === star) {
      if (ours !== undefined) reached.add(place + width)
      if (theirs !== undefined) reached.add(place + 1)
    } else if (ours !== undefined && theirs !== undefined && itemsOverlap(ours as Item, theirs as Item, budget))
      reached.add(place + width + 1)
  }
  return false
}

function foldCase(text: string): string {
  return (IGNORES_CASE ? text.toLowerCase() : text).normalize("NFC")
}

function alternativesOf(pattern: string): Segment[][] {
  return expandBraces(foldCase(pattern), pattern).flatMap((plain) => {
    const names = (plain.endsWith("/") ? `${plain}**` : plain).split("/")
    // Web frameworks put brackets into real names, as in [id].tsx, so brackets count as a class and as literals.
    return (plain.includes("[") ? [true, false] : [false]).map((hasClasses) =>
      names.map((name) => (name === "**" ? name : parseName(name, hasClasses))),
    )
  })
}

function expandBraces(text: string, written: string): string[] {
  const expanded = [text]
  for (let index = 0; index < expanded.length; ) {
    const current = expanded[index] ?? ""
    const braces = /\{([^{}]*,[^{}]*)\}/.exec(current)
    if (!braces) index++
    else
      expanded.splice(index, 1, ...(braces[1] ?? "").split(",").map((part) => current.replace(braces[0], () => part)))
    if (expanded.length > MAX_ALTERNATIVES || expanded.join("").length > MAX_CHARACTERS) {
      throw new EarshotError(
        "too_large",
        `${quoted(written)} is past the limit of ${MAX_ALTERNATIVES} alternatives, or of ${MAX_CHARACTERS} characters in all of them.`,
        "Reserve the folder instead.",
      )
    }
  }
  return expanded
}

function parseName(name: string, hasClasses: boolean): Step[] {
  const parts = name.match(hasClasses ? /\[[!^]?[^\]]+\]|./gsu : /./gsu) ?? []
  return parts.map((part) => {
    if (part === "*") return "*"
    if (part === "?") return [[0, LAST_CHARACTER]]
    return [...part].length > 1 ? parseClass(part.slice(1, -1)) : literal(part)
  })
}

function literal(character: string): Range[] {
  const code = character.codePointAt(0) ?? 0
  return [[code, code]]
}

function parseClass(inside: string): Range[] {
  const isNegated = /^[!^]./su.test(inside)
  const ranges = [...inside.slice(isNegated ? 1 : 0).matchAll(/(.)(?:-(.))?/gsu)]
    .map(([, from = "", to = from]): Range => [from.codePointAt(0) ?? 0, to.codePointAt(0) ?? 0])
    .sort((a, b) => a[0] - b[0])
  if (!isNegated) return ranges
  const gaps: Range[] = []
  let next = 0
  for (const [from, to] of ranges) {
    if (from > next) gaps.push([next, from - 1])
    next = Math.max(next, to + 1)
  }
  return [...gaps, [next, LAST_CHARACTER]]
}
