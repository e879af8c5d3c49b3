// Who a post speaks to, told apart from who it speaks about.
import { nameKey } from "../../../core/names.js"
import { UNSPACED_SCRIPTS } from "../../../core/text.js"

interface Named {
  id: number
  name: string
}

export interface Naming {
  /** Clearly spoken to, in the order of the text. */
  addressed: number[]
  /** The name is there, but it may be an ordinary word or a remark about them. */
  mentioned: number[]
  /** Beside a name, only `@all` counts: "Hi everyone. Tess, …" is for Tess. */
  group: "everyone" | "both" | null
  /** The text without the names that clearly stand for a person. */
  rest: string
}

/** Of a longer text, only the start and the end are read. */
const LONGEST = 64_000
const NEARBY = 60

const TOKEN = /[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]*/gu
const MENTION = /(?<![^\s(,])[@＠]([\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]*)(?=[.:]?(?:\s|$)|[,;!?)])/gu
const UNSPACED = new RegExp(`^[${UNSPACED_SCRIPTS}]`, "u")
const NOT_THE_AUTHORS = /```[\s\S]*?(?:```|(?![\s\S]))|`[^`\n]*`|^>\s.*$|"[^"\n]*"|“[^“”\n]*”|\bhttps?:\/\/\S+/gm

const pattern = (source: string) => new RegExp(source, "iu")
const GREETING = "(?:hey|hi|hello|yo|ok|okay|thanks|thank ?you|thx|ty|cheers|sorry|morning|good morning|dear|welcome)"
const OPENING = "(?:^|[.?!;]\\s|[\\n。？！])[\\s*(-]{0,8}"
const PAUSE = "[,，、،]"
const REQUEST = `(?:please|pls|(?:can|could|would|will|do|did|are|have|were) (?:you|u)|what(?:'s| is| do| are)|how (?:do|is|are)|any idea|you)\\b`

// What stands before a name, or before a list of names.
const AT_SIGN = /(?<![\p{L}\p{N}_./])[@＠]$/u
const AT_OPENING = pattern(`${OPENING}(?:(?:${GREETING}|so|and|also|btw|yes|no|well|now),?\\s+)?$`)
const AFTER_GREETING = pattern(`(?:${OPENING}|,\\s)${GREETING}[,!]?\\s+$`)
const AFTER_PAUSE = pattern(`(?:${OPENING}[^,\\n]+|\\S+\\s+\\S+\\s+[^\\s,]+)${PAUSE}\\s*$`)
const AFTER_ASK = pattern(
  `(?:${OPENING}|[,–—…]\\s*|\\s-\\s|\\b(?:please|maybe|perhaps|or|let's|(?:can|could|should|shall|may) (?:you|we|i|someone|somebody))\\s+)(?:just\\s+)?(?:ask|ping|cc:?|over to|(?:a )?question for)\\s+$`,
)
const AFTER_MODAL = pattern(`${OPENING}(?:can|could|would)\\s+$`)
const AFTER_ARTICLE = /\b(?:the|an?|my|our|your|their|this|that|its)\s+$/i

// What follows it.
const JOINER = pattern(`^(?:\\s*(?:${PAUSE}|&|\\+|/)\\s*(?:and\\s+)?|\\s+(?:and|or)\\s+|\\s+(?=@))@?$`)
const CALL = pattern(`^\\**(?:\\s*(?:${PAUSE}|:(?![:/\\d])|：|[?!？！])|\\s+[-–—]+\\s|[–—]|\\s+${REQUEST})`)
const THEN_REQUEST = pattern(`^,\\s*${REQUEST}`)
const END = /^\s*(?:[.?!。？！]+(?:\s|$)|\n|$)/
const END_OF_ASK = /^(?:\s*,|\s+(?:to|about|if|whether|for|what|why|how|when|where|which|please|instead)\b)/i
const ERRAND = /^\s+(?:please|take|look|have a look|check|review|help|confirm|handle|answer)\b/i
const PART_OF_PATH = /^(?:[./]\p{L}|\()/u
const TALKED_ABOUT =
  /^(?:['’]s\b|\s+(?:just |already |also )?(?:said|says|thinks|thought|wrote|told|asked|mentioned|wants|suggested|reported|found|noticed|claims)\b)/i
const IN_A_LIST = /^,\s*(?:(?:who|whose)\b[^,?]*,|(?:[\p{L}-]+,\s*)*[\p{L}-]+,?\s+and\s+I\s)/iu

const ALL = "(?:everyone|everybody)"
const AT_EVERYONE = pattern(`(?<![\\w./])@(?:all|${ALL}|here|room|channel)(?![\\w/-])`)
const EVERYONE = pattern(
  [
    `${OPENING}(?:${GREETING},?\\s+)?(?:${ALL}|all)(?:\\s*[,:]|\\s+[-–—]\\s|\\s+${REQUEST}(?<!all you))`,
    `${OPENING}${ALL}\\s+(?:stop|pause|report|check|post|give|tell|share|introduce|say|commit|rebase|pull)\\b`,
    `${OPENING}${GREETING},?\\s+(?:${ALL}|all)\\s*(?:[.!?]|$)`,
    `${OPENING}(?:can|could|would|will)\\s+${ALL}\\b`,
    `\\bwhat (?:does|is) ${ALL}\\b`,
    `,\\s*${ALL}\\s*(?:[.!?]|$)`,
    `(?<!\\b(?:give|gave|tell|told|send|sent|show|showed) )\\byou all\\b(?! (?:the|day|of|my|right|kinds|sorts)\\b)`,
    "\\b(?:(?:all|each) of you|y'all)\\b",
  ].join("|"),
)
const MAY_CALL_GROUP = /\b(?:every(?:one|body)|all|each|both|two)\b/i
const BOTH = /(?<!\b(?:give|gave|send|sent|show|showed) )\byou (?:both|two)\b|\b(?:both|two) of you\b/i

/** Those that a text clearly speaks to. With `isEveryone`, that is all of `members`. */
export function addressed(text: string, members: readonly Named[]): { ids: number[]; isEveryone: boolean } {
  const { addressed: ids, group } = namingOf(text, members)
  const isEveryone = group === "everyone" || (group === "both" && members.length === 2)
  return { ids: isEveryone ? members.map(({ id }) => id) : ids, isEveryone }
}

/** Every word after an @ that reads as a call, whether or not anybody has that name. */
export function mentionsIn(text: string): string[] {
  const own = text.slice(0, LONGEST).replace(NOT_THE_AUTHORS, "~")
  return [...own.matchAll(MENTION)].flatMap(([whole, word = ""]) => (AT_EVERYONE.test(whole) ? [] : [word]))
}

export function namingOf(whole: string, members: readonly Named[]): Naming {
  const text = whole.length > LONGEST ? `${whole.slice(0, LONGEST / 2)} … ${whole.slice(-LONGEST / 2)}` : whole
  // Code and quotations are blanked, and keep their length so that places still match.
  const own = text.replace(NOT_THE_AUTHORS, (part) => "~".repeat(part.length))
  const [spokenTo, mentioned] = [new Set<number>(), new Set<number>()]
  let [rest, from] = ["", 0]
  for (const { ids, start, end } of runsOfNames(own, members)) {
    const before = (start > NEARBY ? "~" : "") + own.slice(Math.max(0, start - NEARBY), start)
    const use = senseOf(before, own.slice(end, end + NEARBY))
    for (const id of ids) {
      if (use === "addressed") spokenTo.add(id)
      else if (use === "mentioned") mentioned.add(id)
    }
    if (use === "addressed" || use === "discussed") [rest, from] = [rest + text.slice(from, start), end]
  }
  const group = AT_EVERYONE.test(own) ? "everyone" : spokenTo.size > 0 ? null : groupIn(own)
  return { addressed: [...spokenTo], mentioned: [...mentioned], group, rest: rest + text.slice(from) }
}

function groupIn(text: string): Naming["group"] {
  if (!MAY_CALL_GROUP.test(text)) return null
  if (EVERYONE.test(text)) return "everyone"
  return BOTH.test(text) ? "both" : null
}

/** "Tess, Bo and Ann" is one run, since what stands around it holds for all three. */
function runsOfNames(text: string, members: readonly Named[]) {
  const byName = new Map(members.map(({ id, name }) => [nameKey(name), id]))
  const runs: { ids: number[]; start: number; end: number }[] = []
  for (const { 0: word, index: start } of text.matchAll(TOKEN)) {
    // Where no space ends a name, it is the longest one that the word after an @ begins with.
    const isRunOn = /[@＠]/.test(text[start - 1] ?? "") && UNSPACED.test(word)
    const begun = isRunOn ? [...byName.keys()].filter((name) => word.startsWith(name)) : []
    const token = begun.sort((a, b) => b.length - a.length)[0] ?? word
    const id = byName.get(/^[\w-]+$/.test(token) ? token.toLowerCase() : nameKey(token))
    if (id === undefined) continue
    const [last, end] = [runs.at(-1), start + token.length]
    const isJoined =
      last &&
      JOINER.test(text.slice(last.end, start)) &&
      (text[start - 1] === "@" ? text[last.start - 1] === "@" : !startsRemark(text, last.end, end, byName))
    if (last && isJoined) Object.assign(last, { ids: [...new Set([...last.ids, id])], end })
    else runs.push({ ids: [id], start, end })
  }
  return runs
}

/** In "Tess, build is broken" the second name begins what is said to the first. */
function startsRemark(text: string, previousEnd: number, end: number, byName: ReadonlyMap<string, number>): boolean {
  const after = text.slice(end, end + NEARBY)
  const isAfterComma = /^\s*[,，、]\s*[^\s,]+$/.test(text.slice(previousEnd, end))
  const next = /^\s+(?:and|or|&)\s+([\p{L}\p{M}\p{N}_-]+)/iu.exec(after)?.[1] ?? ""
  return isAfterComma && !CALL.test(after) && !byName.has(nameKey(next))
}

function senseOf(before: string, after: string): "addressed" | "discussed" | "mentioned" | "word" {
  if (PART_OF_PATH.test(after)) return "word"
  if (AT_SIGN.test(before)) return /^['’]s\b/.test(after) ? "discussed" : "addressed"
  if (AFTER_ARTICLE.test(before) || /\S[./@]$/.test(before)) return "word"
  if (TALKED_ABOUT.test(after)) return "discussed"
  const isLast = END.test(after)
  const isAddressed =
    (AT_OPENING.test(before) && CALL.test(after) && !IN_A_LIST.test(after)) ||
    (AFTER_GREETING.test(before) && (isLast || CALL.test(after))) ||
    (AFTER_PAUSE.test(before) && (isLast || THEN_REQUEST.test(after))) ||
    (AFTER_ASK.test(before) && (isLast || END_OF_ASK.test(after))) ||
    (AFTER_MODAL.test(before) && ERRAND.test(after))
  return isAddressed ? "addressed" : "mentioned"
}
