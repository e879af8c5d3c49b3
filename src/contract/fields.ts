import * as z from "zod"
import { parseDuration } from "../core/duration.js"
import { errorMessage } from "../core/errors.js"
import { asText, hasMoreValuesThan, isRecord, nestsDeeperThan } from "../core/json.js"
import { MAX_PAGE_SIZE, MAX_VALUES, PAGE_SIZE } from "../core/limits.js"
import { bareName, NAME_PATTERN, splitNames } from "../core/names.js"
import { didYouMean } from "../core/suggest.js"
import { listed, quoted, withCommas } from "../core/text.js"

// The building blocks of every schema. Each takes the ordinary variations of what it describes.

type Tolerant<Schema extends z.ZodType, Input = z.input<Schema>> = z.ZodType<z.output<Schema>, Input>
type Complain = (message: string, path?: string[]) => void

// Tidying takes time and memory for each character, so a value that is far too long is refused as it stands.
const ROOM_TO_TIDY = 1000
const DEEPEST_COMPARED = 600

type Written<Schema> = (tidy: Schema) => z.ZodType

/** By a schema's first step, which its refined copies share. */
const writtenForms = new WeakMap<object, () => z.ZodType>()

/** All that a person may write for it, if that is more than its tidy form. It is for editors' schema of the settings. */
export function inputSchemaOf(schema: z.core.$ZodTypes): z.ZodType | undefined {
  const { def } = schema._zod
  return writtenForms.get(def.type === "pipe" ? def.in : schema)?.()
}

/** The first step of a schema that checks the value itself. */
export function unknownDescribedAs(forms: () => z.ZodType[]): z.ZodUnknown {
  const schema = z.unknown()
  writtenForms.set(schema, () => z.union(forms()))
  return schema
}

export function alsoAccepts(...others: z.ZodType[]): Written<z.ZodType> {
  return (tidy) => z.union([tidy, ...others])
}

export const DURATION = z.string().regex(/^(\d+(\.\d+)? ?(ms|s|sec|m|min|h|d) ?)+$/)

/** Tidies a value before it is checked. Types and JSON Schema go on describing the tidy form. */
export function lenient<Schema extends z.ZodType, Input = z.input<Schema>>(
  schema: Schema,
  tidy: (value: unknown, complain: Complain) => unknown,
  written?: Written<Schema>,
): Tolerant<Schema, Input> {
  const pipe = z.preprocess((value, context) => {
    const complain: Complain = (message, path = []) => context.addIssue({ code: "custom", message, path })
    try {
      return tidy(value, complain)
    } catch (cause) {
      return complain(errorMessage(cause))
    }
  }, schema)
  if (written) writtenForms.set(pipe.def.in, () => written(schema))
  return pipe as unknown as Tolerant<Schema, Input>
}

/** `replyTo`, `reply_to` and `Reply-To` are one word. */
export function foldSpelling(word: string): string {
  return word
    .slice(0, ROOM_TO_TIDY)
    .toLowerCase()
    .replace(/[\s_-]/g, "")
}

function spellingsOf(words: readonly string[], others: Record<string, string>): Map<string, string> {
  const pairs = [...words.map((word) => [word, word] as const), ...Object.entries(others)]
  return new Map(pairs.map(([written, meant]) => [foldSpelling(written), meant]))
}

/** An object with known fields. A field that is null counts as left out; an unknown one is refused, never dropped. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape, otherSpellings: Record<string, string> = {}) {
  const names = Object.keys(shape)
  const known = spellingsOf(names, otherSpellings)
  const freeForm = names.filter((name) => takesAnything(shape[name]))
  return lenient(
    z.strictObject(shape),
    (value, complain) => {
      if (value === null) return {}
      if (!isRecord(value)) return value
      const tidy: Record<string, unknown> = {}
      for (const written in value) {
        const item = value[written]
        if (item === null || item === undefined) continue
        const name = known.get(foldSpelling(written))
        if (!name) {
          const help = didYouMean(written, names) || ` The fields are ${listed(names, "and", 30)}.`
          return complain(`${quoted(written)} is not a known field.${help}`, [written])
        }
        // A schema describes every wrong value that it finds, and a million of those would fill the memory.
        if (typeof item === "object" && !freeForm.includes(name) && hasMoreValuesThan(item, MAX_VALUES))
          return complain(`${name} holds more than ${withCommas(MAX_VALUES)} values, which is past any limit.`, [
            written,
          ])
        if (name in tidy && !isSame(tidy[name], item))
          return complain(`${name} is given twice, with different values. Keep one.`, [written])
        tidy[name] = item
      }
      return tidy
    },
    () => {
      const others = Object.entries(otherSpellings).map(([other, name]) => [other, shape[name]])
      // Which spelling is used can't be known, so only a field that has just one is required.
      const aliased = Object.fromEntries([
        ...others,
        ...Object.values(otherSpellings).map((name) => [name, shape[name]]),
      ])
      return z.strictObject({ ...shape, ...z.object(aliased).partial().shape }).nullable()
    },
  )
}

function isSame(a: unknown, b: unknown): boolean {
  return !nestsDeeperThan([a, b], DEEPEST_COMPARED) && JSON.stringify(a) === JSON.stringify(b)
}

function takesAnything(schema: unknown): boolean {
  return (schema instanceof z.ZodOptional ? schema.unwrap() : schema) instanceof z.ZodUnknown
}

/** One of a few words, in any letter case. */
export function choice<const Word extends string, const Other extends string = never>(
  noun: string,
  words: readonly [Word, ...Word[]],
  otherSpellings?: Record<Other, NoInfer<Word>>,
) {
  const known = spellingsOf(words, otherSpellings ?? {})
  const schema = z.enum(words)
  return lenient<typeof schema, Word | Other>(
    schema,
    (value, complain) => {
      if (value === undefined) return value
      const written = asText(value)
      const word = known.get(foldSpelling(written))
      if (word) return word
      const suggestion = didYouMean(written, [...words, ...Object.keys(otherSpellings ?? {})])
      return complain(`${quoted(written)} is not ${noun}.${suggestion || ` Use ${listed(words, "or", 30)}.`}`)
    },
    () => z.enum([...words, ...Object.keys(otherSpellings ?? {})]),
  )
}

/** A list, its JSON text, or one value. */
export function listOf<Item extends z.ZodType>(item: Item, most = 100) {
  const schema = z.array(item).max(most)
  return lenient<typeof schema, z.input<Item> | z.input<Item>[]>(schema, asList, alsoAccepts(item))
}

function asList(value: unknown): unknown {
  if (value === undefined || Array.isArray(value)) return value
  if (typeof value === "string" && value.trimStart().startsWith("[")) {
    try {
      return JSON.parse(value)
    } catch {
      // Then it is one value that starts with a bracket.
    }
  }
  return [value]
}

const TRUTH: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  1: true,
  false: false,
  no: false,
  off: false,
  0: false,
}

export function coerceFlag(value: unknown): unknown {
  return typeof value === "string" && Object.hasOwn(TRUTH, value.trim().toLowerCase())
    ? TRUTH[value.trim().toLowerCase()]
    : value
}

export const flag = lenient(z.boolean(), coerceFlag, alsoAccepts(z.enum(["yes", "no", "on", "off"])))

/** Text, also where YAML or a model has written it as a number. */
export const text = lenient(
  z.string(),
  (value) => (typeof value === "number" ? String(value) : value),
  alsoAccepts(z.number()),
)

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER) {
  return lenient(z.int().min(least).max(most), (value) =>
    typeof value === "string" && /^\s*-?\d+\s*$/.test(value) ? Number(value) : value,
  )
}

/** A short line, such as a role or a tag. It is kept in a column of its own, where PostgreSQL allows no NUL. */
export function label(longest: number) {
  return lenient(
    z.string().min(1).max(longest),
    (value, complain) => {
      if (typeof value !== "string" && typeof value !== "number") return value
      if (String(value).length > longest + ROOM_TO_TIDY) return value
      const line = String(value).trim().replace(/\s+/g, " ").toWellFormed()
      if (/\p{Cc}/u.test(line)) complain(`${quoted(line)} holds a control character. Take it out.`)
      return line
    },
    alsoAccepts(z.number()),
  )
}

/** A name for something new. */
export const newName = lenient(z.string(), (value, complain) => {
  if (typeof value !== "string" && typeof value !== "number") return value
  const name = bareName(String(value))
  if (NAME_PATTERN.test(name)) return name
  return complain(`${quoted(String(value))} can't be a name. Use up to 64 letters, digits, _ and -.`)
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
  typeof value === "string" && value.length <= ROOM_TO_TIDY ? normalizeId(value) : value,
)

/** How long a call may block, in milliseconds. */
export const wait = lenient(z.union([z.boolean(), z.string(), z.number()]), (value) => {
  const given = value === "1" ? value : coerceFlag(value)
  return typeof given === "string" || typeof given === "number" ? parseDuration(given) : given
})
  .transform((value) => (value === true ? Number.POSITIVE_INFINITY : Number(value)))
  .describe("How long to wait: a duration such as 30s, a number of milliseconds, or true for no limit.")

export const pageSize = wholeNumber(1, MAX_PAGE_SIZE).default(PAGE_SIZE)

export const key = lenient(z.string().min(1).max(500), (value) => (typeof value === "number" ? String(value) : value))
  .optional()
  .describe("Makes the call safe to repeat: the same key gives the first result.")

export const time = z.string().meta({ format: "date-time" })

export const timeInput = z.iso.datetime({ offset: true }).transform(Date.parse)

/** From 0 to 1, or written with a per cent sign. */
export const fraction = lenient(
  z.number().min(0).max(1),
  (value, complain) => {
    if (value === undefined) return value
    const written = asText(value).trim()
    const number = written.endsWith("%") ? Number(written.slice(0, -1)) / 100 : Number(written || Number.NaN)
    return number >= 0 && number <= 1
      ? number
      : complain(`${quoted(written)} is not a share. Write one from 0 to 1, as in 0.4 or 40%.`)
  },
  alsoAccepts(z.string().regex(/^\d+(\.\d+)?%$/)),
)

export const duration = lenient<z.ZodNumber, string | number>(z.number().min(1), (value) =>
  typeof value === "string" || typeof value === "number" ? parseDuration(value) : value,
).describe("Milliseconds, or a duration such as 30m.")

/** A length of time in the settings. A bare number would be read as milliseconds, which nobody means there. */
export function durationSetting(usual: string) {
  return lenient(
    z.number().min(1),
    (value) => parseDuration(asText(value)),
    () => DURATION,
  ).default(parseDuration(usual))
}

/** A feature in the settings. `false` switches it off, `true` or nothing gives the defaults, and fields change them. */
export function switchable<Shape extends z.ZodRawShape>(shape: Shape, otherSpellings?: Record<string, string>) {
  const OFF = Symbol()
  const options = fields(shape, otherSpellings)
  return unknownDescribedAs(() => [flag, options])
    .transform((value): unknown => (coerceFlag(value) === false ? OFF : coerceFlag(value) === true ? {} : value))
    .transform((value, context) => {
      if (value === OFF) return null
      const result = options.safeParse(value, { reportInput: true })
      for (const issue of result.error?.issues ?? []) context.addIssue({ ...issue })
      return result.data ?? null
    })
    .prefault({})
}
