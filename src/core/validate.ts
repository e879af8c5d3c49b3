import type * as z from "zod"
import { EarshotError } from "./errors.js"
import { oneLine, withCommas } from "./text.js"

export interface Problem {
  path: PropertyKey[]
  message: string
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object with named fields",
  record: "an object with named fields",
}

/** Returns the parsed value, or a sentence about the first thing that is wrong with it. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  /** Skips zod's compiling of the schema, which pays off only over many uses. */
  { isSeldomUsed = false } = {},
): { value: z.output<Schema> } | { problem: Problem } {
  const result = schema.safeParse(value, { reportInput: true, jitless: isSeldomUsed })
  if (result.success) return { value: result.data }
  const issue = result.error.issues[0] as z.core.$ZodIssue
  return { problem: { path: issue.path, message: describe(issue) } }
}

export function parseInput<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = validate(schema, value)
  if ("problem" in result) throw new EarshotError("invalid_input", result.problem.message)
  return result.value
}

function describe(issue: z.core.$ZodIssue): string {
  const field = oneLine(issue.path.filter((step) => typeof step === "string").join("."), 80) || "the input"
  const unit = "origin" in issue && { string: " characters", array: " items" }[String(issue.origin)]
  switch (issue.code) {
    case "custom":
      return issue.message
    case "invalid_key":
      return issue.issues[0]?.message ?? issue.message
    case "too_big":
      return `${field} is past the limit of ${withCommas(Number(issue.maximum))}${unit || ""}.`
    case "too_small":
      return unit && issue.minimum === 1
        ? `${field} is empty.`
        : `${field} must be at least ${issue.minimum}${unit || ""}.`
    default:
      if (issue.input === undefined) return `${field} is missing.`
      if (issue.code === "invalid_type") return `${field} must be ${TYPE_NAMES[issue.expected] ?? issue.expected}.`
      return `${field} is not valid.`
  }
}
