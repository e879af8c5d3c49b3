import { readFileSync } from "node:fs"
import { orNull } from "../../core/errors.js"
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
  return orNull(() => parse(readFileSync(path, "utf8").replace(/^\ufeff/, ""))) ?? undefined
}

/** Between 0 and 1, to two decimals. */
export function fractionOf(part: unknown, whole: unknown): number | undefined {
  const fraction = numberOf(part) / numberOf(whole)
  return Number.isFinite(fraction) && fraction >= 0 ? Math.min(1, Math.round(fraction * 100) / 100) : undefined
}
