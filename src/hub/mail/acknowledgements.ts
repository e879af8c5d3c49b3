// Tells a bare acknowledgement from a message that only starts like one. A false match would hide real news, so this is
// an allowlist: every clause must match a known empty phrase, and anything else wakes.

const anyOf = (...phrases: string[]) => `(?:${phrases.join("|")})`
const wholeClause = (...phrases: string[]) => new RegExp(`^${anyOf(...phrases)}$`, "i")

const ALL = anyOf("all", "everyone", "everybody", "team", "folks", "again", "too", "as well", "as always")
const THING = `(?:the|your|that|this|all the|all your)(?: (?:quick|fast|kind|clear|detailed|thorough|helpful|great))? ${anyOf("update", "heads[- ]up", "context", "info(?:rmation)?", "help", "review", "feedback", "note", "notes", "message", "reply", "response", "answer", "explanation", "clarification", "details", "work", "words", "reminder", "pointer", "confirmation", "summary", "fix", "patience")}`
const I_WILL = "(?:i'll|i will|we'll|will|let me)"
const I_AM = "(?:i'm |i am |we're )?"
const NOW = "(?: (?:right )?(?:now|away)| shortly| immediately| next)?"

/** Says only that the message arrived. */
const RECEIPT = wholeClause(
  "ack(?:ed|nowledged?)?",
  "(?:i )?got (?:it|that|your message)|gotcha",
  "(?:duly |well |all )?noted",
  "understood|i understand",
  "(?:message |task |well )?received",
  "roger(?: that)?|copy(?: that)?",
  "will do",
  "good to (?:know|hear)",
)

const THANKS = wholeClause(
  `(?:many )?(?:thanks|thank you|thx|ty|cheers)(?: (?:so much|very much|a lot))?(?: (?:to )?${ALL}| to you(?: too)?)?(?: for (?:${THING}|letting me know|[a-z]+ing(?: (?:it|this|that))?|that))?`,
  `(?:much |greatly )?appreciated|(?:i )?(?:really )?appreciate (?:it|that|${THING})`,
  "you're (?:very |most )?welcome|you are welcome|my pleasure|likewise|same to you",
  "(?:happy|glad)(?: to| i could) help",
)

const STARTING = wholeClause(
  `${I_AM}on it${NOW}`,
  `${I_AM}(?:starting|getting started|beginning|working|looking|taking a look|picking (?:it|this|that) up)(?: (?:on|into|at) (?:it|this|that|the task))?${NOW}`,
  `${I_WILL} (?:start|get started|begin|get (?:right )?(?:on|to) it|take a look|look into (?:it|this|that)|pick (?:it|this|that) up)(?: on (?:it|this|that))?${NOW}`,
  `${I_WILL} (?:keep you (?:posted|updated)|report back|let you know|get back to you|update you)(?: (?:soon|shortly|(?:when|once) (?:i'm |it's |it is )?(?:done|finished|ready)))?`,
)

/** After a question, these phrases mean yes. */
const NO_TROUBLE = wholeClause("no problem|no worries|any ?time")

const PRAISE = wholeClause(
  `(?:great|good|nice|excellent|solid) (?:work|job|session|collaboration|teamwork)(?: (?:(?:from|by) )?(?:the (?:whole )?team|${ALL}|today|all a?round))?`,
  "well done",
)

const WHEN_YOU_LIKE = "(?: when(?:ever)? you(?:'re ready| are(?: ready)?| like| want| say so| give the word))?"

/** Says only that the sender is idle, which is no news. */
const SIGN_OFF = wholeClause(
  `${I_AM}standing by(?: for (?:the next task|more work|further instructions|next steps))?`,
  `${I_AM}(?:ready|happy) (?:to (?:shut ?down|wrap up|stop)|for (?:shut ?down|the next (?:task|one)|more))${WHEN_YOU_LIKE}`,
  "ready when(?:ever)? you are|signing off|shutting down",
  "let me know if (?:you need anything(?: else)?|there's anything else|anything (?:else )?comes up)",
  "happy to (?:answer|help with) any [\\w -]+",
  "(?:it was )?(?:a pleasure|great|good) working with you",
)

/** Only a farewell may sum up the session. From an agent that stays, "the migration is complete" is news. */
const LEAVING = /shut(?:ting)? ?down|signing off|wrap up|working with you/i

/** Alone, or after a question, any of these is a go-ahead. */
const FILLER = wholeClause("ok(?:ay)?|alright|great|perfect|awesome|excellent|cool|nice")

// Between a receipt and a sign-off, a summary that matches this only repeats that all went well.
const ALL_IS_WELL =
  /\b(?:complete[d]?|green|clean(?:ly)?|solid|shipp\w+|landed|consensus|held up|in sync|aligned|organi[sz]ed|good|great|strong|well)\b/i
const NO_CONCERNS = wholeClause(
  "no (?:outstanding |further |remaining |other |open )?(?:concerns|issues|questions|blockers)",
)
const CALLS_FOR_ATTENTION =
  /[?`/]|n't\b|\b(?:not?|never|but|however|except|only|unless|until|if|though|although|instead|please|need|needs|must|should|can|could|you|your|now|new|fail\w*|broke\w*|block\w*|bug|error|issue|problem|wrong|miss\w*|lost|down|delet\w*|drop\w*|revert\w*|approv\w*|agree\w*|consent\w*|vote\w*|lgtm|yes|go|merg\w*|deploy\w*|releas\w*|push\w*|review\w*|prod\w*)\b/i

const ANSWERS = /^(?:yes|no|done|fixed|approved?|rejected|merged|stop|wait|go|proceed|agreed)$/i

const MAX_LENGTH = 400

export interface Options {
  /** The recipient has asked the sender something, so anything that could be an answer counts as one. */
  couldAnswer: boolean
  /** Members' names, which may follow any clause. After thanks, any capitalised word counts as a name. */
  names?: readonly string[]
}

export function isBareAcknowledgement(text: string, { couldAnswer, names = [] }: Options): boolean {
  if (text.length > MAX_LENGTH || text.includes("?")) return false
  // "Ready" may be the very answer that was asked for.
  if (couldAnswer && /\bready\b/i.test(text)) return false
  const is =
    (...kinds: RegExp[]) =>
    (clause: string) =>
      kinds.some((kind) => kind.test(clause))
  const isCourtesy = is(RECEIPT, THANKS, STARTING, SIGN_OFF)
  const isEmptyPhrase = (clause: string) =>
    isCourtesy(clause) || (!couldAnswer && is(FILLER, PRAISE, NO_TROUBLE)(clause))
  const sentences: string[][] = []
  for (const sentence of sentencesOf(text, names)) {
    sentences.push(sentence)
    // Stop early: the first clause of most messages already says something.
    const opening = sentences.flat()[0]
    if (opening !== undefined && !isEmptyPhrase(opening)) return false
  }
  const clauses = sentences.flat()
  if (clauses.every(isEmptyPhrase))
    return clauses.some((clause) => isCourtesy(clause) || is(PRAISE, NO_TROUBLE)(clause))

  const isFarewell =
    !couldAnswer &&
    is(RECEIPT, THANKS, PRAISE)(clauses[0] ?? "") &&
    clauses.some((clause) => SIGN_OFF.test(clause) && LEAVING.test(clause))
  const remarks = sentences.map((sentence) =>
    sentence.filter((clause) => !isEmptyPhrase(clause) && !NO_CONCERNS.test(clause)).join(", "),
  )
  return (
    isFarewell &&
    remarks.every((remark) => remark === "" || (ALL_IS_WELL.test(remark) && !CALLS_FOR_ATTENTION.test(remark)))
  )
}

/** Each sentence as its clauses, without decoration, greetings and names. */
function* sentencesOf(text: string, names: readonly string[]): Generator<string[]> {
  const known = new Set(names.map((name) => name.toLowerCase()))
  const withoutName = (clause: string) => {
    const words = clause.trim().split(/\s+/)
    const [last = "", before] = [words.at(-1), words.slice(0, -1).join(" ")]
    const isName =
      known.has(last.toLowerCase().replace(/^@/, "")) ||
      (/^\p{Lu}\p{Ll}+$/u.test(last) && THANKS.test(before) && !ANSWERS.test(last))
    return isName ? before : words.join(" ")
  }
  const plain = text
    .replaceAll("’", "'")
    .replace(/\*|[👍🙏🙂😊🎉🫡]|\p{Emoji_Modifier}|\ufe0f/gu, " ")
    .replace(/(?<=\d)\/(?=\d)/g, " of ")
  for (const sentence of plain.split(/[.!…]+(?:\s|$)|\n/))
    yield sentence
      .split(/[,;:](?:\s|$)|\s-+\s|[–—]|\s+and\s+(?=thanks|thank you|standing|starting|ready|will )/i)
      .map(withoutName)
      .filter((clause) => clause !== "" && !/^(?:hi|hey|hello)$/i.test(clause))
}
