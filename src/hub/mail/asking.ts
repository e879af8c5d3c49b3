// Tells a reply that asks for something back from one that ends the exchange. A false match costs its reader a turn, so
// only a question or a plain call for an answer counts. An instruction such as "please merge it" needs no answer.

const anyOf = (...phrases: string[]) => `(?:${phrases.join("|")})`
const pattern = (...phrases: string[]) => new RegExp(anyOf(...phrases), "i")

/** What the sender only shows: code, quotations and addresses. */
const SHOWN = /```[\s\S]*?(?:```|$)|`[^`\n]*`|"[^"\n]*"|“[^“”\n]*”|^[ \t]*>.*$|https?:\/\/\S+/gm

/** Where an imperative can start. One that may be a step in a list or in instructions needs the stricter opening. */
const OPENING = "(?:^|[,:;–—] ?| - |\\b(?:and|then|so|please|pls|kindly) )"
const STRICT_OPENING = "(?:^|^[^,:;]*[,;–—] ?|\\b(?:please|pls|kindly) )"

const CALLS_FOR_AN_ANSWER = pattern(
  `${OPENING}(?:have|take|give it) (?:a|another|a second|one more) (?:\\w+ )?(?:look|pass)\\b`,
  `${OPENING}(?:let (?:me|us) know|(?:tell|send|show|ping) (?:me|us)|send (?:it|them) back|report back|get back to me)\\b`,
  `${OPENING}share (?:the|your)\\b`,
  `${STRICT_OPENING}(?:look|check|review|test|verify)(?: \\S+){0,3} (?:again|once more)\\b`,
  `${STRICT_OPENING}(?:re-?(?:review|check|test|verify|submit)|confirm|advise|clarify|sign off)\\b`,
  `${STRICT_OPENING}(?:can|could|would|will) you\\b`,
  "\\b(?:please|pls) (?:review|approve|verify|reply|answer|respond|explain|decide)\\b",
  "\\bptal\\b|^requesting (?:a|another|your)\\b",
  "\\b(?:ready|back to you|over to you) for (?:a |your |another |second )*(?:re-?review|review|look|pass|round)\\b(?! by)",
  "\\b(?:needs?|i'd like|waiting (?:for|on)|awaiting) your (?:answer|approval|decision|review|opinion|sign-off|ok|go-ahead|verdict|confirmation)\\b",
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
