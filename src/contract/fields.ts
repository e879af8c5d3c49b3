import * as z from "zod"
import { parseDuration } from "../core/duration.js"
import { errorMessage } from "../core/errors.js"
import { asText, hasMoreValuesThan, isRecord, nestsDeeperThan } from "../core/json.js"
import { MAX_PAGE_SIZE, MAX_VALUES, PAGE_SIZE } from "../core/limits.js"
import { bareName, NAME_PATTERN, splitNames } from "../core/names.js"
import { didYouMean } from "../core/suggest.js"
import { listed, quoted, withCommas } from "../core/text.js"

// The building blocks of every schema. People and models write the same value in many ways, so each block normalizes
// its input first and validates it afterwards.

type Lenient<Schema extends z.ZodType, Input = z.input<Schema>> = z.ZodType<z.output<Schema>, Input>
type AddIssue = (message: string, path?: string[]) => void

// Normalizing costs time and memory for each character, so a value that is far too long is refused as it stands.
const MAX_NORMALIZED = 1000
const MAX_COMPARED_DEPTH = 600

/** Given the normalized form, describes every form that may be written. */
type InputSchema<Schema> = (strict: Schema) => z.ZodType

/** Keyed by a schema's first step, which its refined copies share. */
const inputSchemas = new WeakMap<object, () => z.ZodType>()

/** Every form that a lenient schema accepts, for the JSON Schema with which editors check earshot.yaml. */
export function inputSchemaOf(schema: z.core.$ZodTypes): z.ZodType | undefined {
  const { def } = schema._zod
  return inputSchemas.get(def.type === "pipe" ? def.in : schema)?.()
}

/** A first step that accepts anything, for a schema that validates by itself. Editors are shown `forms`. */
export function unknownDescribedAs(forms: () => z.ZodType[]): z.ZodUnknown {
  const schema = z.unknown()
  inputSchemas.set(schema, () => z.union(forms()))
  return schema
}

export function alsoAccepts(...others: z.ZodType[]): InputSchema<z.ZodType> {
  return (strict) => z.union([strict, ...others])
}

export const DURATION = z.string().regex(/^(\d+(\.\d+)? ?(ms|s|sec|m|min|h|d) ?)+$/)

/** Normalizes a value before `schema` validates it. Types and OpenAPI describe only the normalized form. */
export function lenient<Schema extends z.ZodType, Input = z.input<Schema>>(
  schema: Schema,
  normalize: (value: unknown, addIssue: AddIssue) => unknown,
  input?: InputSchema<Schema>,
): Lenient<Schema, Input> {
  const pipe = z.preprocess((value, context) => {
    const addIssue: AddIssue = (message, path = []) => context.addIssue({ code: "custom", message, path })
    try {
      return normalize(value, addIssue)
    } catch (cause) {
      return addIssue(errorMessage(cause))
    }
  }, schema)
  if (input) inputSchemas.set(pipe.def.in, () => input(schema))
  return pipe as unknown as Lenient<Schema, Input>
}

/** Makes `replyTo`, `reply_to` and `Reply-To` the same word. */
export function foldSpelling(word: string): string {
  return word
    .slice(0, MAX_NORMALIZED)
    .toLowerCase()
    .replace(/[\s_-]/g, "")
}

function spellingMap(words: readonly string[], others: Record<string, string>): Map<string, string> {
  const pairs = [...words.map((word) => [word, word] as const), ...Object.entries(others)]
  return new Map(pairs.map(([written, meant]) => [foldSpelling(written), meant]))
}

/** An object with known fields. A field that is null counts as left out; an unknown one is refused, never dropped. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape, aliases: Record<string, string> = {}) {
  const names = Object.keys(shape)
  const known = spellingMap(names, aliases)
  const freeForm = names.filter((name) => takesAnything(shape[name]))
  return lenient(
    z.strictObject(shape),
    (value, addIssue) => {
      if (value === null) return {}
      if (!isRecord(value)) return value
      const result: Record<string, unknown> = {}
      for (const written in value) {
        const item = value[written]
        if (item === null || item === undefined) continue
        const name = known.get(foldSpelling(written))
        if (!name) {
          const help = didYouMean(written, names) || ` The fields are ${listed(names, "and", 30)}.`
          return addIssue(`${quoted(written)} is not a known field.${help}`, [written])
        }
        // Zod reports every wrong value that it finds, and a million reports would fill the memory.
        const isHuge = typeof item === "object" && !freeForm.includes(name) && hasMoreValuesThan(item, MAX_VALUES)
        if (isHuge)
          return addIssue(`${name} holds more than ${withCommas(MAX_VALUES)} values, which is past any limit.`, [
            written,
          ])
        if (name in result && !isSame(result[name], item))
          return addIssue(`${name} is given twice, with different values. Keep one.`, [written])
        result[name] = item
      }
      return result
    },
    () => {
      // A field with an alias may be given under either name, so neither is required.
      const aliased = Object.entries(aliases).flatMap((pair) => pair.map((key) => [key, shape[pair[1]]]))
      return z.strictObject({ ...shape, ...z.object(Object.fromEntries(aliased)).partial().shape }).nullable()
    },
  )
}

function isSame(a: unknown, b: unknown): boolean {
  return !nestsDeeperThan([a, b], MAX_COMPARED_DEPTH) && JSON.stringify(a) === JSON.stringify(b)
}

function takesAnything(schema: unknown): boolean {
  return (schema instanceof z.ZodOptional ? schema.unwrap() : schema) instanceof z.ZodUnknown
}

/** One of a few words, in any letter case. */
export function choice<const Word extends string, const Other extends string = never>(
  noun: string,
  words: readonly [Word, ...Word[]],
  aliases?: Record<Other, NoInfer<Word>>,
) {
  const known = spellingMap(words, aliases ?? {})
  const spellings = [...words, ...Object.keys(aliases ?? {})]
  const schema = z.enum(words)
  return lenient<typeof schema, Word | Other>(
    schema,
    (value, addIssue) => {
      if (value === undefined) return value
      const written = asText(value)
      const word = known.get(foldSpelling(written))
      if (word) return word
      const suggestion = didYouMean(written, spellings)
      return addIssue(`${quoted(written)} is not ${noun}.${suggestion || ` Use ${listed(words, "or", 30)}.`}`)
    },
    () => z.enum(spellings),
  )
}

/** A list, its JSON text, or one value. */
export function listOf<Item extends z.ZodType>(item: Item, max = 100) {
  const schema = z.array(item).max(max)
  return lenient<typeof schema, z.input<Item> | z.input<Item>[]>(schema, asList, alsoAccepts(item))
}

function asList(value: unknown): unknown {
  if (value === undefined || Array.isArray(value)) return value
  if (typeof value === "string" && value.trimStart().startsWith("[")) {
    try {
      return JSON.parse(value)
    } catch {
      // Not JSON, so it is one value that starts with a bracket.
    }
  }
  return [value]
}

export function coerceFlag(value: unknown): unknown {
  if (typeof value !== "string") return value
  if (/^\s*(true|yes|on|1)\s*$/i.test(value)) return true
  return /^\s*(false|no|off|0)\s*$/i.test(value) ? false : value
}

export const flag = lenient(z.boolean(), coerceFlag, alsoAccepts(z.enum(["yes", "no", "on", "off"])))

function numberAsText(value: unknown): unknown {
  return typeof value === "number" ? String(value) : value
}

/** Text, also where YAML or a model has written it as a number. */
export const text = lenient(z.string(), numberAsText, alsoAccepts(z.number()))

export function nonBlankText(messageIfBlank: string) {
  return text.refine((given) => given.trim() !== "", messageIfBlank)
}

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER) {
  return lenient(z.int().min(min).max(max), (value) =>
    typeof value === "string" && /^\s*-?\d+\s*$/.test(value) ? Number(value) : value,
  )
}

/** A short line, such as a role or a tag. Control characters are refused, since PostgreSQL can't store NUL in text. */
export function label(maxLength: number) {
  return lenient(
    z.string().min(1).max(maxLength),
    (value, addIssue) => {
      if (typeof value !== "string" && typeof value !== "number") return value
      if (String(value).length > maxLength + MAX_NORMALIZED) return value
      const line = String(value).trim().replace(/\s+/g, " ").toWellFormed()
      if (/\p{Cc}/u.test(line)) addIssue(`${quoted(line)} holds a control character. Take it out.`)
      return line
    },
    alsoAccepts(z.number()),
  )
}

/** A name for a new member, group or room. */
export const newName = lenient(z.string(), (value, addIssue) => {
  if (typeof value !== "string" && typeof value !== "number") return value
  const name = bareName(String(value))
  if (NAME_PATTERN.test(name)) return name
  return addIssue(`${quoted(String(value))} can't be a name. Use up to 64 letters, digits, _ and -.`)
})

/** Names as a list, or as one text with commas. */
export function namesOf<Item extends z.ZodType<unknown, string>>(item: Item) {
  const schema = z.array(item).max(MAX_VALUES).meta({ orOne: true })
  return lenient<typeof schema, string | string[]>(
    schema,
    (value) => {
      const list = asList(value)
      return Array.isArray(list) ? list.flatMap((name) => (typeof name === "string" ? splitNames(name) : [name])) : list
    },
    alsoAccepts(z.string()),
  )
}

export const names = namesOf(text)

export function normalizeId(typed: string): string {
  return typed
    .trim()
    .replace(/^#/, "")
    .replace(/\p{Cc}/gu, "?")
    .toLowerCase()
}

export const id = lenient(z.string().min(1).max(64), (value) =>
  typeof value === "string" && value.length <= MAX_NORMALIZED ? normalizeId(value) : value,
)

/** How long a call may block, in milliseconds. */
export const wait = lenient(z.union([z.boolean(), z.string(), z.number()]), (value) => {
  const given = value === "1" ? value : coerceFlag(value)
  return typeof given === "string" || typeof given === "number" ? parseDuration(given) : given
})
  .transform((value) => (value === true ? Number.POSITIVE_INFINITY : Number(value)))
  .describe("How long to wait: a duration such as 30s, a number of milliseconds, or true for no limit.")

export const pageSize = wholeNumber(1, MAX_PAGE_SIZE).default(PAGE_SIZE)

export const key = lenient(z.string().min(1).max(500), numberAsText)
  .optional()
  .describe("Makes the call safe to repeat: the same key gives the first result.")

export const time = z.string().meta({ format: "date-time" })

export const timeInput = z.iso.datetime({ offset: true }).transform(Date.parse)

export const share = z.number().min(0).max(1)

/** A number from 0 to 1, or a percentage. */
export const fraction = lenient(
  share,
  (value, addIssue) => {
    if (value === undefined) return value
    const written = asText(value).trim()
    const number = written.endsWith("%") ? Number(written.slice(0, -1)) / 100 : Number(written || Number.NaN)
    return number >= 0 && number <= 1
      ? number
      : addIssue(`${quoted(written)} is not a share. Write one from 0 to 1, as in 0.4 or 40%.`)
  },
  alsoAccepts(z.string().regex(/^\d+(\.\d+)?%$/)),
)

export const duration = lenient<z.ZodNumber, string | number>(z.number().min(1), (value) =>
  typeof value === "string" || typeof value === "number" ? parseDuration(value) : value,
).describe("Milliseconds, or a duration such as 30m.")

/** A duration in the settings. It needs a unit, since nobody means milliseconds by a bare number there. */
export function durationSetting(fallback: string) {
  return lenient(
    z.number().min(1),
    (value) => parseDuration(asText(value)),
    () => DURATION,
  ).default(parseDuration(fallback))
}

/** Parses inside a transform and passes the issues on. A union would report only that none of its forms fits. */
export function parseWithin<Output>(context: z.RefinementCtx, schema: z.ZodType<Output>, value: unknown) {
  const result = schema.safeParse(value, { reportInput: true })
  for (const issue of result.error?.issues ?? []) context.addIssue({ ...issue })
  return result.data
}

/** A feature in the settings. `false` switches it off, `true` or nothing gives the defaults, and fields change them. */
export function switchable<Shape extends z.ZodRawShape>(shape: Shape, aliases?: Record<string, string>) {
  const options = fields(shape, aliases)
  return unknownDescribedAs(() => [flag, options])
    .transform((value, context) => {
      const given = coerceFlag(value)
      return given === false ? null : (parseWithin(context, options, given === true ? {} : value) ?? null)
    })
    .prefault({})
}
