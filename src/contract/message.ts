import * as z from "zod"
import { parseJson } from "../core/json.js"
import { quoted } from "../core/text.js"
import { choice, fields, label, lenient, time } from "./fields.js"
import { KIND_ALIASES, KIND_NAMES, MODES, PRIORITIES } from "./kinds.js"
import { VIA_VALUES } from "./operation.js"
import type { Quote } from "./quote.js"
import { routing } from "./routing.js"
import { place } from "./session.js"

const REF_TYPES = ["file", "url", "commit", "task", "message"] as const

export const kind = choice("a kind of message", KIND_NAMES, KIND_ALIASES)
export const priority = choice("a priority", PRIORITIES, { critical: "urgent", medium: "normal" })
export const mode = choice("a mode", MODES)
export const tag = label(100).transform((written) => written.toLowerCase())

const refFields = fields({
  type: choice("a type of ref", REF_TYPES),
  value: z.string().min(1).max(4096),
  repository: label(255)
    .optional()
    .describe("For a file or a commit, in a team that has several. By default the sender's."),
})

export const refInput = lenient<typeof refFields, z.input<typeof refFields> | string>(refFields, (value, addIssue) => {
  if (typeof value !== "string") return value
  const written = value.trim()
  if (written.startsWith("{")) return parseJson(written, "the ref")
  if (/^https?:\/\//i.test(written)) return { type: "url", value: written }
  const [, type, rest] = /^(\w+):\s*(.*)$/s.exec(written) ?? []
  return type
    ? { type, value: rest }
    : addIssue(`the ref ${quoted(written)} has no type. Write TYPE:VALUE, as in file:notes.md.`)
})

const ref = z.object({
  type: z.enum(REF_TYPES),
  value: z.string(),
  repository: z.string().optional().describe("The repository of a file or a commit, in a team that has several."),
  folder: z.string().optional().describe("The worktree in which `value` holds. Not shown to guests."),
})

const snapshot = z.object({
  sha256: z.string(),
  size: z.int().describe("In bytes."),
  kept: z.boolean().describe("Whether the hub has the file itself. One that is too large has only its hash."),
})

const request = z
  .object({
    state: z.enum(["open", "answered", "timed_out", "withdrawn"]),
    deadline: time.nullable().describe("Null if it has none, and while a pause holds it."),
  })
  .meta({ id: "Request" })

export const message = z
  .object({
    id: z.string(),
    from: z.string(),
    to: z.array(z.string()).describe("The members and groups that it was addressed to."),
    kind: z.string().describe("What it is for, such as `request` or `heads_up`."),
    priority: z.enum(PRIORITIES),
    subject: z.string().nullable(),
    text: z.string(),
    data: z.unknown().describe("Any JSON that the sender attached, or null."),
    ref: ref.nullable().describe("A file, URL, commit, task or message that it points to."),
    tags: z.array(z.string()),
    thread: z.string().describe("The id of the message that began the thread."),
    replyTo: z.string().nullable().describe("The id of the message that it replies to."),
    requiresResponse: z.boolean(),
    request: request.nullable().describe("The state of the answer, if it needs one."),
    sentAt: time,
    via: z.enum(VIA_VALUES).describe("How it came in. The hub stamps this and `from`."),
    fromHuman: z.literal(true).optional().describe("It was sent as a human member. That is no proof of a person."),
    attempt: z.int().optional().describe("On a message being handed over: 1 the first time."),
    display: z.string().optional().describe("Markdown to show, where the text is spoken."),
    snapshot: snapshot.optional().describe("The file that `ref` names, as it was when this was sent."),
    options: z.array(z.string()).optional().describe("Answers to choose from."),
    recommend: z.string().optional().describe("The option that the sender would choose."),
    choice: z
      .string()
      .optional()
      .describe(
        "On an answer: the option that was chosen. `text` is that option, and then any note after an empty line.",
      ),
    acknowledgement: z
      .literal(true)
      .optional()
      .describe("It was taken for a bare acknowledgement, which answers nothing."),
    place: place.optional().describe("The worktree and branch in which a local sender worked."),
    standIns: z
      .array(z.object({ name: z.string(), for: z.string() }))
      .optional()
      .describe("The buffers that got it, each for a recipient that was resting."),
    room: z.string().optional().describe("The room that it was posted in."),
    routing: routing.optional().describe("On a post: who was chosen to answer, and why."),
    note: z.string().optional().describe("In a responder's inbox: its role in the answer, and why it has it."),
    replaces: z.string().optional().describe("The id of the message that it replaces."),
    withdrawn: z.literal(true).optional(),
    erased: z.literal(true).optional().describe("Its content has been erased."),
    retained: z.literal(true).optional().describe("A rule has marked it for keeping."),
  })
  .meta({ id: "Message" })

export const delivery = z
  .object({
    to: z.string(),
    mode: z.enum(MODES).describe("`wake` starts a turn, `quiet` joins the next one, and `passive` waits to be pulled."),
    state: z
      .enum(["queued", "delivered", "read", "answered", "withdrawn", "set_aside"])
      .describe("`delivered` is handed over but not confirmed. `set_aside` has failed too often."),
    attempts: z.int().optional().describe("In `show`: how often it has been handed over."),
    absence: z.string().optional().describe("In a receipt: why the recipient won't see it now."),
  })
  .meta({ id: "Delivery" })

export const receipt = z
  .object({
    id: z.string(),
    duplicate: z.boolean().describe("The key was used before, so nothing new was sent."),
    event: z.int().describe("Its place in the audit log."),
    route: z.enum(["direct", "multicast", "broadcast", "escalation", "room"]),
    deliveries: z.array(delivery),
    request: request.nullable(),
    notes: z.array(z.string()).describe("What the hub changed or noticed, such as a rule that applied."),
    room: z.string().optional(),
    routing: routing.optional(),
    answer: z.string().optional().describe("The id of the hub's own answer, if it had one."),
  })
  .meta({ id: "Receipt" })

export const shownMessage = z.object({ ...message.shape, deliveries: z.array(delivery) }).meta({ id: "ShownMessage" })

export const page = z
  .object({
    messages: z.array(message),
    next: z.string().nullable().describe("A cursor, if there are more."),
    more: z.int().optional().describe("After a take: how many messages are left, counted no further than 1,000."),
  })
  .meta({ id: "Page" })

export type Ref = z.output<typeof ref>
export type Request = z.output<typeof request>
export type ShownMessage = z.output<typeof shownMessage>

/**
 * A message as its recipient gets it. The hub sets `from`, so a sender can't fake it.
 * @example
 * for await (const message of me.inbox()) if (message.requiresResponse) await me.reply(message, "Done.")
 */
export type Message = z.output<typeof message>

/**
 * How far a message has got with one recipient.
 * @example
 * const { deliveries } = await me.call("show", { id: message.id })
 * const unread = deliveries.filter(({ state }) => state === "queued")
 */
export type Delivery = z.output<typeof delivery>

/**
 * The result of sending. The message is stored by now, but nobody need have read it yet.
 * @example
 * const { id, notes } = await me.send("tess", "The build is green.")
 */
export type Receipt = z.output<typeof receipt>

/**
 * One page of messages.
 * @example
 * const page = await me.call("history", {})
 * if (page.next) await me.call("history", { cursor: page.next })
 */
export type Page = z.output<typeof page>

/** What the sender wrote. It is stored in one column, so that it can be erased in one step. */
export type Content = Pick<
  Message,
  | "subject"
  | "text"
  | "data"
  | "ref"
  | "options"
  | "recommend"
  | "choice"
  | "place"
  | "fromHuman"
  | "acknowledgement"
  | "display"
  | "snapshot"
  | "standIns"
  | "erased"
> & {
  /** On a notice that is about no message: the members that a reply may be meant for, the likeliest first. */
  parties?: number[]
  /** On a message that the hub wrote, wholly or in part: where it repeats members' words. */
  quotes?: readonly Quote[]
}
