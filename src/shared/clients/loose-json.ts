import { readFileSync } from "node:fs"
import { isRecord } from "../../core/json.js"

// Readers for a client's JSON, whose shape changes with the client's version. None of them throws.

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined
}

export function numberOf(value: unknown): number {
  return typeof value === "number" || typeof value === "string" ? Number(value) : Number.NaN
}

/** The value at a path in parsed JSON, if there is one. */
export function dig(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, step) => (isRecord(inner) ? inner[step] : undefined), value)
}

/** Undefined if the file is missing or can't be parsed. */
export function readJson(path: string, parse: (text: string) => unknown = JSON.parse): unknown {
  try {
    return parse(readFileSync(path, "utf8").replace(/^\ufeff/, ""))
  } catch {
    return undefined
  }
}

export function fractionOf(part: unknown, whole: unknown): number | undefined {
  const share = numberOf(part) / numberOf(whole)
  return Number.isFinite(share) && share >= 0 ? Math.min(1, Math.round(share * 100) / 100) : undefined
}
