// Finds who a post speaks to ("Tess, look"), as opposed to who it speaks about ("Tess said"). Code, quotations and URLs
// are masked first. Each list of names is then classified by the few words before and after it.
import { nameKey } from "../../../core/names.js"
import { UNSPACED_SCRIPTS } from "../../../core/text.js"

interface Named {
  id: number
  name: string
}

export interface Addressing {
  /** The members that are clearly spoken to, in the order of the text. */
  addressed: number[]
  /** The members whose name occurs, but may be an ordinary word or part of a remark about them. */
  mentioned: number[]
  /** Beside a name, only `@all` counts: "Hi everyone. Tess, …" is for Tess. */
  group: "everyone" | "both" | null
  /** The text without the names that clearly stand for a person. */
  rest: string
}

/** Of a longer text, only the start and the end are read. */
const MAX_LENGTH = 64_000
/** How many characters on each side of a name decide how it is used. */
const CONTEXT_LENGTH = 60

const TOKEN = /[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]*/gu
const MENTION = /(?<![^\s(,])[@＠]([\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]*)(?=[.:]?(?:\s|$)|[,;!?)])/gu
const UNSPACED = new RegExp(`^[${UNSPACED_SCRIPTS}]`, "u")
const QUOTED_OR_CODE = /```[\s\S]*?(?:```|(?![\s\S]))|`[^`\n]*`|^>\s.*$|"[^"\n]*"|“[^“”\n]*”|\bhttps?:\/\/\S+/gm

const pattern = (source: string) => new RegExp(source, "iu")
const GREETING = "(?:hey|hi|hello|yo|ok|okay|thanks|thank ?you|thx|ty|cheers|sorry|morning|good morning|dear|welcome)"
const SENTENCE_START = "(?:^|[.?!;]\\s|[\\n。？！])[\\s*(-]{0,8}"
const COMMA = "[,，、،]"
const REQUEST = `(?:please|pls|(?:can|could|would|will|do|did|are|have|were) (?:you|u)|what(?:'s| is| do| are)|how (?:do|is|are)|any idea|you)\\b`

// Patterns for the text before a name or a list of names.
const AT_SIGN = /(?<![\p{L}\p{N}_./])[@＠]$/u
const AT_SENTENCE_START = pattern(`${SENTENCE_START}(?:(?:${GREETING}|so|and|also|btw|yes|no|well|now),?\\s+)?$`)
const AFTER_GREETING = pattern(`(?:${SENTENCE_START}|,\\s)${GREETING}[,!]?\\s+$`)
const AFTER_COMMA = pattern(`(?:${SENTENCE_START}[^,\\n]+|\\S+\\s+\\S+\\s+[^\\s,]+)${COMMA}\\s*$`)
const AFTER_ASK = pattern(
  `(?:${SENTENCE_START}|[,–—…]\\s*|\\s-\\s|\\b(?:please|maybe|perhaps|or|let's|(?:can|could|should|shall|may) (?:you|we|i|someone|somebody))\\s+)(?:just\\s+)?(?:ask|ping|cc:?|over to|(?:a )?question for)\\s+$`,
)
const AFTER_MODAL = pattern(`${SENTENCE_START}(?:can|could|would)\\s+$`)
const AFTER_ARTICLE = /\b(?:the|an?|my|our|your|their|this|that|its)\s+$/i

// Patterns for the text after a name.
const JOINER = pattern(`^(?:\\s*(?:${COMMA}|&|\\+|/)\\s*(?:and\\s+)?|\\s+(?:and|or)\\s+|\\s+(?=@))@?$`)
const VOCATIVE = pattern(`^\\**(?:\\s*(?:${COMMA}|:(?![:/\\d])|：|[?!？！])|\\s+[-–—]+\\s|[–—]|\\s+${REQUEST})`)
const THEN_REQUEST = pattern(`^,\\s*${REQUEST}`)
const END = /^\s*(?:[.?!。？！]+(?:\s|$)|\n|$)/
const END_OF_ASK = /^(?:\s*,|\s+(?:to|about|if|whether|for|what|why|how|when|where|which|please|instead)\b)/i
const IMPERATIVE = /^\s+(?:please|take|look|have a look|check|review|help|confirm|handle|answer)\b/i
const PART_OF_PATH = /^(?:[./]\p{L}|\()/u
const TALKED_ABOUT =
  /^(?:['’]s\b|\s+(?:just |already |also )?(?:said|says|thinks|thought|wrote|told|asked|mentioned|wants|suggested|reported|found|noticed|claims)\b)/i
const IN_A_LIST = /^,\s*(?:(?:who|whose)\b[^,?]*,|(?:[\p{L}-]+,\s*)*[\p{L}-]+,?\s+and\s+I\s)/iu

const ALL = "(?:everyone|everybody)"
const AT_EVERYONE = pattern(`(?<![\\w./])@(?:all|${ALL}|here|room|channel)(?![\\w/-])`)
const EVERYONE = pattern(
  [
    `${SENTENCE_START}(?:${GREETING},?\\s+)?(?:${ALL}|all)(?:\\s*[,:]|\\s+[-–—]\\s|\\s+${REQUEST}(?<!all you))`,
    `${SENTENCE_START}${ALL}\\s+(?:stop|pause|report|check|post|give|tell|share|introduce|say|commit|rebase|pull)\\b`,
    `${SENTENCE_START}${GREETING},?\\s+(?:${ALL}|all)\\s*(?:[.!?]|$)`,
    `${SENTENCE_START}(?:can|could|would|will)\\s+${ALL}\\b`,
    `\\bwhat (?:does|is) ${ALL}\\b`,
    `,\\s*${ALL}\\s*(?:[.!?]|$)`,
    `(?<!\\b(?:give|gave|tell|told|send|sent|show|showed) )\\byou all\\b(?! (?:the|day|of|my|right|kinds|sorts)\\b)`,
    "\\b(?:(?:all|each) of you|y'all)\\b",
  ].join("|"),
)
const HAS_GROUP_WORD = /\b(?:every(?:one|body)|all|each|both|two)\b/i
const BOTH = /(?<!\b(?:give|gave|send|sent|show|showed) )\byou (?:both|two)\b|\b(?:both|two) of you\b/i

/** The members that a text clearly speaks to. If `isEveryone`, `ids` has all of them. */
export function findAddressees(text: string, members: readonly Named[]): { ids: number[]; isEveryone: boolean } {
  const { addressed: ids, group } = parseAddressing(text, members)
  const isEveryone = group === "everyone" || (group === "both" && members.length === 2)
  return { ids: isEveryone ? members.map(({ id }) => id) : ids, isEveryone }
}

/** Every @mention except `@all` and its like, whether or not a member has that name. */
export function findMentions(text: string): string[] {
  const masked = text.slice(0, MAX_LENGTH).replace(QUOTED_OR_CODE, "~")
  return [...masked.matchAll(MENTION)].flatMap(([whole, word = ""]) => (AT_EVERYONE.test(whole) ? [] : [word]))
}

export function parseAddressing(whole: string, members: readonly Named[]): Addressing {
  const text = whole.length > MAX_LENGTH ? `${whole.slice(0, MAX_LENGTH / 2)} … ${whole.slice(-MAX_LENGTH / 2)}` : whole
  // The mask keeps the length, so that offsets in `masked` are offsets in `text`.
  const masked = text.replace(QUOTED_OR_CODE, (part) => "~".repeat(part.length))
  const [spokenTo, mentioned] = [new Set<number>(), new Set<number>()]
  let [rest, from] = ["", 0]
  for (const { ids, start, end } of findNameLists(masked, members)) {
    const before = (start > CONTEXT_LENGTH ? "~" : "") + masked.slice(Math.max(0, start - CONTEXT_LENGTH), start)
    const use = classifyUse(before, masked.slice(end, end + CONTEXT_LENGTH))
    for (const id of ids) {
      if (use === "addressed") spokenTo.add(id)
      else if (use === "mentioned") mentioned.add(id)
    }
    if (use === "addressed" || use === "discussed") [rest, from] = [rest + text.slice(from, start), end]
  }
  const group = AT_EVERYONE.test(masked) ? "everyone" : spokenTo.size > 0 ? null : findGroup(masked)
  return { addressed: [...spokenTo], mentioned: [...mentioned], group, rest: rest + text.slice(from) }
}

function findGroup(text: string): Addressing["group"] {
  if (!HAS_GROUP_WORD.test(text)) return null
  if (EVERYONE.test(text)) return "everyone"
  return BOTH.test(text) ? "both" : null
}

/** "Tess, Bo and Ann" is one list, since the words around it apply to all three. */
function findNameLists(text: string, members: readonly Named[]) {
  const byName = new Map(members.map(({ id, name }) => [nameKey(name), id]))
  const lists: { ids: number[]; start: number; end: number }[] = []
  for (const { 0: word, index: start } of text.matchAll(TOKEN)) {
    // In a script without spaces, the name is the longest known prefix of the word after the @.
    const isUnspaced = /[@＠]/.test(text[start - 1] ?? "") && UNSPACED.test(word)
    const prefixes = isUnspaced ? [...byName.keys()].filter((name) => word.startsWith(name)) : []
    const token = prefixes.sort((a, b) => b.length - a.length)[0] ?? word
    const id = byName.get(/^[\w-]+$/.test(token) ? token.toLowerCase() : nameKey(token))
    if (id === undefined) continue
    const [last, end] = [lists.at(-1), start + token.length]
    const isJoined =
      last &&
      JOINER.test(text.slice(last.end, start)) &&
      (text[start - 1] === "@" ? text[last.start - 1] === "@" : !startsRemark(text, last.end, end, byName))
    if (last && isJoined) Object.assign(last, { ids: [...new Set([...last.ids, id])], end })
    else lists.push({ ids: [id], start, end })
  }
  return lists
}

/** In "Tess, build is broken" the second name is not part of the list: it starts the remark to the first. */
function startsRemark(text: string, previousEnd: number, end: number, byName: ReadonlyMap<string, number>): boolean {
  const after = text.slice(end, end + CONTEXT_LENGTH)
  const isAfterComma = /^\s*[,，、]\s*[^\s,]+$/.test(text.slice(previousEnd, end))
  const next = /^\s+(?:and|or|&)\s+([\p{L}\p{M}\p{N}_-]+)/iu.exec(after)?.[1] ?? ""
  return isAfterComma && !VOCATIVE.test(after) && !byName.has(nameKey(next))
}

function classifyUse(before: string, after: string): "addressed" | "discussed" | "mentioned" | "word" {
  if (PART_OF_PATH.test(after)) return "word"
  if (AT_SIGN.test(before)) return /^['’]s\b/.test(after) ? "discussed" : "addressed"
  if (AFTER_ARTICLE.test(before) || /\S[./@]$/.test(before)) return "word"
  if (TALKED_ABOUT.test(after)) return "discussed"
  const isLast = END.test(after)
  const isAddressed =
    (AT_SENTENCE_START.test(before) && VOCATIVE.test(after) && !IN_A_LIST.test(after)) ||
    (AFTER_GREETING.test(before) && (isLast || VOCATIVE.test(after))) ||
    (AFTER_COMMA.test(before) && (isLast || THEN_REQUEST.test(after))) ||
    (AFTER_ASK.test(before) && (isLast || END_OF_ASK.test(after))) ||
    (AFTER_MODAL.test(before) && IMPERATIVE.test(after))
  return isAddressed ? "addressed" : "mentioned"
}
