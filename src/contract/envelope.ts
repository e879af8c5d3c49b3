import * as z from "zod"
import { parseDuration } from "../core/duration.js"
import { isRecord, parseJson } from "../core/json.js"
import { quoted } from "../core/text.js"
import { fields, flag, foldSpelling, id, key, label, lenient, listOf, names, text } from "./fields.js"
import { kind, priority, refInput, tag } from "./message.js"

const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(?<zone>Z|[+-]\d\d:?\d\d)?$/i

/** `Date.parse` accepts 30 February, as a day in March. */
function isRealDate(time: string): boolean {
  return z.iso.date().safeParse(time.slice(0, 10)).success && Number.isFinite(Date.parse(time))
}

const deadline = z
  .union([z.string(), z.number()])
  .transform((value, context): { after: number } | { at: number } => {
    const time = ISO_TIME.exec(String(value).trim())
    try {
      if (!time) return { after: parseDuration(value) }
      if (time.groups?.zone && isRealDate(time[0])) return { at: Date.parse(time[0]) }
    } catch {
      // The error below names both ways to write a deadline.
    }
    const message = `${quoted(String(value))} is not a deadline. Write a duration such as 30m, or a time with its zone such as 2030-01-31T17:00Z.`
    context.addIssue({ code: "custom", message })
    return z.NEVER
  })
  .describe("When the answer is due: a duration such as 30m, or an ISO 8601 time.")

const snapshot = fields({
  text: z.string().optional(),
  base64: z
    .string()
    .refine((given) => z.base64().safeParse(given).success, "the snapshot is not valid base64.")
    .optional(),
  sha256: z
    .string()
    .regex(/^[\da-f]{64}$/)
    .optional()
    .describe("With `size`, for a file that is too large to keep."),
  size: z.int().min(0).optional(),
})

const envelopeFields = fields(
  {
    to: names.optional().describe("Members and groups. A reply and an escalation need none."),
    text: text.optional(),
    kind: kind.optional(),
    priority: priority.optional(),
    subject: text.optional(),
    data: z.unknown().optional().describe("Any JSON."),
    dataJson: z.string().optional().describe("`data` as JSON text, for a caller that has not parsed it."),
    ref: refInput.optional(),
    snapshot: snapshot.optional().describe("The file that `ref` names. The hub reads no file itself."),
    display: text.optional().describe("Markdown to show, where the text is spoken."),
    tags: listOf(tag).optional(),
    deadline: deadline.optional(),
    requiresResponse: flag.optional(),
    replyTo: id.optional(),
    replaces: id.optional().describe("An earlier message of the sender's, which is withdrawn."),
    options: listOf(label(500), 20).optional().describe("Answers to choose from."),
    recommend: label(500).optional().describe("One of the options, or its position where that is unambiguous."),
    choice: label(500).optional().describe("In a reply: the exact text of an option. `text` is then a note on it."),
    from: text.optional().describe("If given, it must be the token's member."),
    key,
  },
  {
    target: "to",
    to_agent: "to",
    type: "kind",
    message_type: "kind",
    content: "text",
    message: "text",
    payload: "data",
    structured_data: "data",
    response_required: "requiresResponse",
    from_agent: "from",
    source_agent: "from",
    tag: "tags",
  },
)

const TEXT_OR_DATA = new Set(["text", "content", "message"])

/** The body of a message, in any of the spellings that other tools use. */
export const envelope = lenient(envelopeFields, (value, addIssue) => {
  if (!isRecord(value)) return value
  const result = { ...value }
  for (const [field, item] of Object.entries(value)) {
    if (!TEXT_OR_DATA.has(foldSpelling(field)) || typeof item !== "object" || item === null) continue
    if (result.data !== undefined && result.data !== null) addIssue(`both ${field} and data hold data. Keep one.`)
    result.data = item
    result[field] = undefined
  }
  if (typeof result.dataJson === "string") {
    if (result.data !== undefined) addIssue("data is given twice. Keep one.")
    result.data = parseJson(result.dataJson, "the data")
    result.dataJson = undefined
  }
  return result
})

export type Envelope = z.output<typeof envelope>
