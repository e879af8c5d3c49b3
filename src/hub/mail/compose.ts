import type { Envelope } from "../../contract/envelope.js"
import { normalizeId } from "../../contract/fields.js"
import type { Mode } from "../../contract/kinds.js"
import type { Content, Ref } from "../../contract/message.js"
import type { Settings } from "../../contract/settings.js"
import { EarshotError } from "../../core/errors.js"
import { checkSize } from "../../core/limits.js"
import { listed, quoted } from "../../core/text.js"
import type { SendContext } from "../team/context.js"
import { deliveriesOf } from "./deliveries.js"
import type { Draft } from "./draft.js"
import { matchOption } from "./match-option.js"
import { contentOf, requireMessage, type StoredMessage } from "./messages.js"
import { quoteOf } from "./quotes.js"

/** Checks what the sender wrote, and makes the draft that the stages work on. */
export async function composeDraft(
  call: SendContext,
  envelope: Envelope,
  replaced: StoredMessage | null,
  chosenMode?: Mode,
): Promise<Draft> {
  const { tx, speaker, roster, settings } = call
  if (envelope.from !== undefined && roster.find(envelope.from)?.id !== speaker.id) {
    const why = `the message names ${quoted(envelope.from)} as its sender, but it comes from ${speaker.name}.`
    throw new EarshotError("forbidden", why)
  }
  const original = envelope.replyTo === undefined ? null : await requireMessage(call, envelope.replyTo)
  const notes: string[] = []
  const content = withChoice(call, validateContent(envelope, settings), original, notes)
  const referenced = content.ref?.type === "message" ? await requireMessage(call, content.ref.value) : null

  return {
    envelope,
    chosenMode,
    link: null,
    original: original && { message: original, deliveries: await deliveriesOf(tx, original.seq) },
    sender: speaker,
    via: call.via,
    kind: envelope.kind ?? (original && original.sender !== speaker.id ? "response" : "message"),
    priority: "normal",
    mode: "wake",
    content: {
      ...content,
      // Stored, so that an agent's earlier mail doesn't become a person's if its name is made a human's.
      ...(speaker.human ? { fromHuman: true } : { place: call.place }),
      quotes: content.quotes ?? call.quotes,
    },
    tags: new Set(envelope.tags),
    retain: false,
    audience: [],
    recipients: new Map(),
    route: "direct",
    needsAnswer: false,
    deadline: null,
    thread: (original ?? replaced)?.thread ?? null,
    replyTo: original?.id ?? null,
    replaces: replaced?.id ?? null,
    refSeq: referenced?.seq ?? null,
    notes,
  }
}

function validateContent(envelope: Envelope, { limits }: Settings): Content {
  const { text = "", display = "", data = null, options = [], recommend } = envelope
  const subject = envelope.subject?.trim() ? envelope.subject : null
  const ref = envelope.ref ? validateRef(envelope.ref) : null
  if (!text.trim() && subject === null && data === null && ref === null) {
    throw new EarshotError("invalid_input", "the message is empty.", "Give it text, a subject, data or a ref.")
  }
  checkSize("the message", text + (subject ?? "") + display, data, limits)

  const content: Content = { subject, text, data, ref }
  if (display.trim()) content.display = display
  if (options.length > 0) content.options = options
  if (recommend === undefined) return content
  content.recommend = matchOption(options, recommend)
  if (content.recommend !== undefined) return content
  const hint = options.length > 0 ? `They are ${listed(options.map(quoted))}.` : "Give the options too."
  throw new EarshotError("invalid_input", `the recommendation ${quoted(recommend)} is not one of the options.`, hint)
}

function validateRef({ type, value }: Ref): Ref {
  if (type === "url" && !(/^https?:\/\//i.test(value) && URL.canParse(value))) {
    throw new EarshotError("invalid_input", `the ref ${quoted(value)} is not an http or https address.`)
  }
  return { type, value: type === "message" ? normalizeId(value) : value }
}

/** A reply that is just one of the options offered, or its number, chooses that option. */
function withChoice({ via }: SendContext, content: Content, original: StoredMessage | null, notes: string[]): Content {
  const options = original && contentOf(original).options
  if (!options) return content
  const choice = matchOption(options, content.text)
  if (choice === undefined && /^\s*\d+\s*$/.test(content.text)) {
    const hint = `Choose from 1 to ${options.length}, or answer in words.`
    throw new EarshotError("invalid_input", `${original.id} has no option ${content.text.trim()}.`, hint)
  }
  if (choice === undefined) return content
  notes.push(`You chose ${quoted(choice)}.`)
  // An option that was chosen by number or by click is the asker's words, so it is recorded as a quote.
  const isSpelledOut = via !== "page" && content.text.trim().toLowerCase() === choice.toLowerCase()
  const of = [{ member: original.sender }]
  const quotes = isSpelledOut ? undefined : [...quoteOf(choice, of).quotes, { of, path: ["choice"] }]
  return { ...content, text: choice, choice, quotes }
}
