import { EarshotError, errorMessage } from "./errors.js"
import { oneLine, quoted } from "./text.js"

const MAY_HOLD_HUGE_NUMBER = /\d{16}|\d[eE]\+?\d{3}/
const TOKENS = /\\.|"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g

/** `JSON.parse` with a readable error. It refuses a number that parsing would silently change. */
export function parseJson(text: string, source: string): unknown {
  if (!/\S/.test(text)) throw new EarshotError("invalid_input", `${source} is empty, where JSON is expected.`)
  let value: unknown
  try {
    value = JSON.parse(text.replace(/^\ufeff/, ""))
  } catch (cause) {
    const why = errorMessage(cause)
      .replace(/ is not valid JSON$/, "")
      .replace(
        /(?: in JSON)? at position (\d+).*/,
        (_, at) => ` in line ${text.slice(0, Number(at)).split("\n").length}`,
      )
    throw new EarshotError("invalid_input", `${source} is not valid JSON: ${oneLine(why, 160)}.`)
  }
  if (MAY_HOLD_HUGE_NUMBER.test(text)) refuseInexactNumbers(text, source)
  return value
}

function refuseInexactNumbers(json: string, source: string): void {
  let inString = false
  for (const [token] of json.matchAll(TOKENS)) {
    if (token === '"') inString = !inString
    else if (!inString && !survivesParsing(token)) {
      throw new EarshotError(
        "invalid_input",
        `${source} holds the number ${quoted(token)}, which is too large to keep exactly.`,
        "Write it as a string.",
      )
    }
  }
}

function survivesParsing(literal: string): boolean {
  const value = Number(literal)
  if (!Number.isFinite(value)) return false
  return Number.isSafeInteger(value) || /[.eE]/.test(literal) || String(value) === literal
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value)
}

/** `String` for untrusted values. `String` itself throws on `{"toString": 1}`, and on a very deep list. */
export function asText(value: unknown): string {
  if (Array.isArray(value)) return "[…]"
  return isRecord(value) ? "{…}" : String(value)
}

/** Walks breadth first, so that no depth can overflow the stack. */
export function nestsDeeperThan(value: unknown, limit: number): boolean {
  const isContainer = (item: unknown): item is object => typeof item === "object" && item !== null
  let containers = [value].filter(isContainer)
  for (let depth = 0; depth <= limit; depth++) {
    if (containers.length === 0) return false
    const inner: object[] = []
    for (const container of containers)
      for (const item of Object.values(container)) if (isContainer(item)) inner.push(item)
    containers = inner
  }
  return true
}

/** Counts nested values too, and stops as soon as the limit is passed. */
export function hasMoreValuesThan(value: unknown, limit: number): boolean {
  const found = [value]
  for (const item of found) {
    if (typeof item !== "object" || item === null) continue
    for (const inner of Object.values(item)) if (found.push(inner) > limit + 1) return true
  }
  return false
}

/** The same text for the same value, in whatever order its keys were written. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) =>
    isRecord(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  )
}
