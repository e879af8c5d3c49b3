// Tells a reply that asks for something back from one that ends the exchange. A false match costs its reader a turn, so
// only a question or a plain call for an answer counts. An instruction such as "please merge it" needs no answer.

const anyOf = (...phrases: string[]) => `(?:${phrases.join("|")})`
const pattern = (...phrases: string[]) => new RegExp(anyOf(...phrases), "i")

/** What the sender only shows: code, quotations and addresses. */
const SHOWN = /```[\s\S]*?(?:```|$)|`[^`\n]*`|"[^"\n]*"|“[^“”\n]*”|^[ \t]*>.*$|https?:\/\/\S+/gm

/** Where an imperative can start. */
const OPENING = `(?:^|[,:;–—] ?| - |\\b(?:and|then|so|please|pls|kindly) )`

const CALLS_FOR_AN_ANSWER = pattern(
  `${OPENING}(?:have|take|give it) (?:a|another|a second|one more) (?:\\w+ )?(?:look|pass)\\b`,
  `${OPENING}(?:look|check|review|test|verify)(?: \\S+){0,3} (?:again|once more)\\b`,
  `${OPENING}(?:re-?(?:review|check|test|verify|submit)|confirm|advise|clarify|sign off|report back|get back to me)\\b`,
  `${OPENING}(?:let (?:me|us) know|(?:tell|send|show|ping|give) (?:me|us)|send (?:it|them) back)\\b`,
  "\\b(?:please|pls) (?:review|approve|verify|reply|answer|respond|explain|decide)\\b",
  "\\bptal\\b",
  "\\b(?:ready|back to you|over to you) for (?:a |your |another |a second |the next )*(?:re-?review|review|look|pass|round)\\b",
  "\\b(?:need|needs|waiting for|waiting on|awaiting) your (?:answer|approval|decision|review|sign-off|ok|go-ahead|verdict|confirmation)\\b",
)

/** An offer or a courtesy, which its reader may leave unanswered. */
const OPTIONAL = pattern(
  "\\b(?:if|in case|should) (?:you|there|anything|something|it|that|this|any)\\b",
  "\\b(?:anything else|any (?:other |more |further )?questions|feel free|next time|in future|who knew|isn't it|right\\?)",
)

const WAIVED = pattern(
  "\\bno (?:need to (?:reply|answer|respond|look|re-?review|confirm)|(?:reply|answer|response|action) (?:is )?(?:needed|required|necessary))",
  "\\b(?:don't|do not) (?:reply|answer|respond)\\b",
)

/** A question that is put to the reader, unlike one that the sender goes on to answer. */
const TO_THE_READER = pattern(
  "\\b(?:you|your)\\b",
  "\\b(?:should|shall|can|may|do) (?:i|we)\\b",
  "\\b(?:ok|okay) to\\b",
)

/** A call for an answer stands at the start or the end, so the middle of a long text isn't read. */
const READ_AT_EACH_END = 2000

export function asksForAnAnswer(text: string): boolean {
  const ends =
    text.length > 2 * READ_AT_EACH_END ? `${text.slice(0, READ_AT_EACH_END)}\n${text.slice(-READ_AT_EACH_END)}` : text
  const own = ends.replaceAll("’", "'").replace(SHOWN, "it").replaceAll("*", "")
  if (WAIVED.test(own)) return false
  const sentences = own
    .split(/(?<=[.!?])\s+|(?<=？)|\n/)
    .map((sentence) => sentence.replace(/^[\s-]+/, "").trim())
    .filter(Boolean)
  return sentences.some((sentence, index) => {
    if (OPTIONAL.test(sentence)) return false
    const isQuestion = /[?？]$/.test(sentence) && (index === sentences.length - 1 || TO_THE_READER.test(sentence))
    return isQuestion || CALLS_FOR_AN_ANSWER.test(sentence)
  })
}
