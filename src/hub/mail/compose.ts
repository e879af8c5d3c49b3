import type { Envelope } from "../../contract/envelope.js"
import { normalizeId } from "../../contract/fields.js"
import type { Mode } from "../../contract/kinds.js"
import type { Content, Ref } from "../../contract/message.js"
import type { Settings } from "../../contract/settings.js"
import { EarshotError } from "../../core/errors.js"
import { checkSize } from "../../core/limits.js"
import { quoted } from "../../core/text.js"
import type { SendContext } from "../team/context.js"
import { requireRecommended, withGivenChoice, withTypedChoice } from "./choices.js"
import { deliveriesOf } from "./deliveries.js"
import type { Draft } from "./draft.js"
import { requireMessage, type StoredMessage } from "./messages.js"
import { mayAnswer } from "./requests.js"

/** Checks what the sender wrote, and makes the draft that the stages work on. */
export async function composeDraft(
  call: SendContext,
  envelope: Envelope,
  replaced: StoredMessage | null,
  chosenMode?: Mode,
): Promise<Draft> {
  const { speaker, roster, settings } = call
  if (envelope.from !== undefined && roster.find(envelope.from)?.id !== speaker.id) {
    const why = `the message names ${quoted(envelope.from)} as its sender, but it comes from ${speaker.name}.`
    throw new EarshotError("forbidden", why)
  }
  const original = envelope.replyTo === undefined ? null : await requireMessage(call, envelope.replyTo)
  const written = validateContent(envelope, settings)
  const content =
    envelope.choice === undefined
      ? withTypedChoice(written, original)
      : withGivenChoice(written, envelope.choice, original)
  const referenced = content.ref?.type === "message" ? await requireMessage(call, content.ref.value) : null

  return {
    envelope,
    chosenMode,
    link: null,
    original: original && (await describeOriginal(call, original)),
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
    // The page itself shows what was chosen.
    notes: content.choice === undefined || call.via === "page" ? [] : [`You chose ${quoted(content.choice)}.`],
  }
}

async function describeOriginal(call: SendContext, message: StoredMessage): Promise<Draft["original"]> {
  const deliveries = await deliveriesOf(call.tx, message.seq)
  return { message, deliveries, mayAnswer: mayAnswer(call, message, deliveries, call.speaker.id) }
}

function validateContent(envelope: Envelope, { limits }: Settings): Content {
  const { text = "", display = "", data = null, options = [], recommend, choice } = envelope
  const subject = envelope.subject?.trim() ? envelope.subject : null
  const ref = envelope.ref ? validateRef(envelope.ref) : null
  if (!text.trim() && subject === null && data === null && ref === null && choice === undefined) {
    throw new EarshotError("invalid_input", "the message is empty.", "Give it text, a subject, data or a ref.")
  }
  checkSize("the message", text + (subject ?? "") + display, data, limits)

  const content: Content = { subject, text, data, ref }
  if (display.trim()) content.display = display
  if (options.length > 0) content.options = options
  if (recommend !== undefined) content.recommend = requireRecommended(options, recommend)
  return content
}

function validateRef({ type, value }: Ref): Ref {
  if (type === "url" && !(/^https?:\/\//i.test(value) && URL.canParse(value))) {
    throw new EarshotError("invalid_input", `the ref ${quoted(value)} is not an http or https address.`)
  }
  return { type, value: type === "message" ? normalizeId(value) : value }
}
