import * as z from "zod"
import { asText, isRecord } from "../../core/json.js"
import { didYouMean } from "../../core/suggest.js"
import { listed, quoted } from "../../core/text.js"
import { fields, label, lenient, listOf, parseWithin } from "../fields.js"

export const MOODS = ["inspired", "focused", "tired", "strained", "burned_out"] as const
export type Mood = (typeof MOODS)[number]

export const BUILT_IN_VOICES = ["plain", "ralph", "ira", "tess"] as const

/** The occasions on which a voice speaks, each with the placeholders that its lines must contain. */
export const OCCASIONS = {
  low: ["energy", "buffer", "command"],
  lowWithNoBuffer: ["energy"],
  rest: ["return", "buffer"],
  back: ["energy", "trouble"],
  inspired: [],
  strained: [],
  success: ["task", "result"],
  /** In place of `success`, for a review that asks for more. */
  needsIteration: ["task", "result"],
  /** Chosen by the colleague's mood. Lines for other occasions are chosen by the speaker's. */
  checkIn: ["colleague"],
  standup: [],
  done: ["count", "tasks"],
  noneDone: [],
  failed: ["count", "tasks"],
  blocked: ["tasks"],
  next: ["action"],
  nothingNext: [],
  needsRecovery: [],
  fit: [],
} as const

export type Occasion = keyof typeof OCCASIONS
export type Facts<O extends Occasion, Value = string> = Record<(typeof OCCASIONS)[O][number], Value>

export const PLACEHOLDER = /\{\s*(\w+)\s*\}/g

/** Variants that are used in turn, or a list of variants for each mood. */
export type Lines = readonly string[] | Partial<Record<Mood, readonly string[]>>

export interface Voice {
  tone: string
  style: string
  emoji?: string
  phrases: readonly string[]
  never: readonly string[]
  moods: Partial<Record<Mood, string>>
  lines: Partial<Record<Occasion, Lines>>
}

function byMood<Schema extends z.ZodType>(schema: Schema) {
  return fields(
    Object.fromEntries(MOODS.map((mood) => [mood, schema.optional()])) as Record<Mood, z.ZodOptional<Schema>>,
  )
}

function linesFor(occasion: Occasion): z.ZodType<Lines> {
  const facts: readonly string[] = OCCASIONS[occasion]
  const braced = (names: readonly string[]) => listed(names.map((name) => `{${name}}`))
  const line = label(400).superRefine((written, context) => {
    const used = [...written.matchAll(PLACEHOLDER)].map(([, name = ""]) => name.toLowerCase())
    const unknown = used.filter((name) => !facts.includes(name))
    const missing = facts.filter((name) => !used.includes(name))
    const addIssue = (message: string) => context.addIssue({ code: "custom", message })
    if (unknown.length > 0)
      addIssue(`a line for ${occasion} can't use ${braced(unknown)}. It has ${braced(facts) || "no placeholders"}.`)
    else if (missing.length > 0) addIssue(`a line for ${occasion} must hold ${braced(missing)}.`)
  })
  const [list, lists] = [listOf(line), byMood(listOf(line))]
  return z
    .unknown()
    .transform((value, context) => parseWithin<Lines>(context, isRecord(value) ? lists : list, value) ?? [])
}

const occasions = Object.keys(OCCASIONS) as Occasion[]

export const voice: z.ZodType<Voice> = fields(
  {
    tone: label(200),
    style: label(200),
    emoji: label(200).optional(),
    phrases: listOf(label(60), 6).default([]),
    never: listOf(label(60), 6).default([]),
    moods: byMood(label(200)).prefault({}),
    lines: fields(Object.fromEntries(occasions.map((occasion) => [occasion, linesFor(occasion).optional()]))).prefault(
      {},
    ),
  },
  { petPhrases: "phrases", neverSays: "never" },
)

export function isVoiceFile(name: string): boolean {
  return /\.(ya?ml|json)$/i.test(name)
}

/** A member's `voice:` setting: a built-in voice, or the path of a file in the repository. */
export const voiceChoice = lenient(label(200), (value, addIssue) => {
  const written = asText(value).trim().replaceAll("\\", "/")
  if (isVoiceFile(written)) {
    const isOutside = /^(\/|~|\w:)/.test(written) || written.split("/").includes("..")
    return isOutside
      ? addIssue(`the voice ${quoted(written)} is outside the team's folder. Give a path from earshot.yaml.`)
      : written
  }
  const builtIn = BUILT_IN_VOICES.find((name) => name === written.toLowerCase().replace(/^default$/, "plain"))
  const help =
    didYouMean(written, BUILT_IN_VOICES) || ` Use ${listed([...BUILT_IN_VOICES, "the path of a .yaml file"], "or")}.`
  return builtIn ?? addIssue(`${quoted(written)} is not a voice.${help}`)
})
