import { foldSpelling } from "../../contract/fields.js"
import { isRecord, parseJson } from "../../core/json.js"

// Some models fill in every argument of a tool, with an empty value where they have nothing to say.

/** In these, "[]" and 0 are text that someone wrote. */
const TEXT_FIELDS = new Set("text content message subject title result why search query words q recommend".split(" "))
/** These take any JSON, so false, 0 and an object of empty fields are real values. */
const DATA_FIELDS = new Set(["data", "payload", "structureddata"])
/** No tool lists these, so a model never fills them in unasked, and false or 0 is meant. */
const UNLISTED_FIELDS = new Set(["requiresresponse", "responserequired", "confidence"])

const EMPTY_JSON = /^\s*(\[\s*\]|\{\s*\})\s*$/

/** Also puts the names in lower case. */
export function dropEmptyArguments(args: Record<string, unknown> = {}): Record<string, unknown> {
  const given = Object.entries(args).filter(([name, value]) => !isEmpty(foldSpelling(name), value))
  return Object.fromEntries(
    given.map(([name, value]) => [
      name.toLowerCase(),
      Array.isArray(value) && !isFreeForm(foldSpelling(name)) ? value.filter((item) => !isBlank(item)) : value,
    ]),
  )
}

/** Models often write a `data` argument as JSON text. */
export function parseData(value: unknown): unknown {
  return typeof value === "string" && /^\s*[[{]/.test(value) ? parseJson(value, "data") : value
}

function isEmpty(name: string, value: unknown): boolean {
  if (isBlank(value)) return true
  if (typeof value === "string") return !TEXT_FIELDS.has(name) && EMPTY_JSON.test(value)
  if (value === false) return !DATA_FIELDS.has(name) && !UNLISTED_FIELDS.has(name)
  if (value === 0) return !isFreeForm(name) && !UNLISTED_FIELDS.has(name)
  if (!Array.isArray(value) && !isRecord(value)) return false
  return Object.values(value).every((item) => !isFreeForm(name) && isBlank(item))
}

function isFreeForm(name: string): boolean {
  return TEXT_FIELDS.has(name) || DATA_FIELDS.has(name)
}

function isBlank(value: unknown): boolean {
  return value === null || value === undefined || (typeof value === "string" && value.trim() === "")
}
