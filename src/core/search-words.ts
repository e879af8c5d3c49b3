import { withoutEscapeCodes } from "./escape-codes.js"
import { normalized, UNSPACED_SCRIPTS } from "./text.js"

// How a message and a query become words. The index, the query and the page's highlighting all fold text here.
// A change to `indexWords` needs a migration that empties the index.

const UNSPACED = new RegExp(`[${UNSPACED_SCRIPTS}]+`, "gu")
const WORD = /[\p{L}\p{M}\p{N}]+/gu
const MAX_WORD_LENGTH = 40

// Only the marks that writers often leave out. In Devanagari or Thai a mark is a vowel, and must stay.
const ACCENT =
  /[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670]|\u0640/g
const INVISIBLE = /(?!\u200b)\p{Default_Ignorable_Code_Point}/gu

/** Letters that Unicode doesn't split into a plain letter and an accent. */
const PLAIN: Record<string, string> = {
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ħ: "h",
  ŧ: "t",
  ŋ: "n",
  ς: "σ",
}
const NOT_PLAIN = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g")

/** A version or an address, such as 1.2.3. */
const DOTTED_NUMBER = /(?<!\d)\d+(?:\.\d+)+/g
/** Replaces the dots of such a number, since SQLite's index would split the word at a real dot. */
const DOT = "·"
const MAX_NUMBER_PARTS = 6

function folded(text: string): string {
  const bare = normalized(withoutEscapeCodes(text), "NFKD").replace(ACCENT, "").replace(INVISIBLE, "")
  // Going through upper case turns ß into ss, and ı into i.
  const lower = normalized(bare, "NFC").toLowerCase().toUpperCase().toLowerCase()
  return lower.replace(NOT_PLAIN, (letter) => PLAIN[letter] ?? letter)
}

/** Scripts that have no spaces are cut into pairs of characters. */
function split(text: string): string[] {
  const inPairs = (run: string) => [...run].map((first, at, all) => first + (all[at + 1] ?? "")).join(" ")
  return text.replace(UNSPACED, (run) => ` ${inPairs(run)} `).match(WORD) ?? []
}

function distinct(words: readonly string[]): string[] {
  return [...new Set(words.map((word) => word.slice(0, MAX_WORD_LENGTH).toWellFormed()))]
}

/** The words under which a text is indexed. A number is also indexed by its endings: v1.2.3 by 1.2.3 and 2.3. */
export function indexWords(text: string): string[] {
  const plain = folded(text)
  const words = split(plain)
  const numbers = words.flatMap((word) => /^\p{L}+(\d+)$/u.exec(word)?.[1] ?? [])
  const dotted = (plain.match(DOTTED_NUMBER) ?? []).flatMap((number) => {
    const parts = number.split(".", MAX_NUMBER_PARTS)
    return parts.slice(1).map((_, at) => parts.slice(at).join(DOT))
  })
  return distinct([...words, ...dotted, ...numbers])
}

/** One word of a query. It matches a word that begins with `prefix`, or that is one of `forms`. */
export interface QueryWord {
  prefix: string
  forms: string[]
}

export function queryWords(query: string): QueryWord[] {
  const plain = folded(query).replace(/\bv(?=\d+\.\d)/g, "")
  const dotted = (plain.match(DOTTED_NUMBER) ?? []).map((number) => number.split(".", MAX_NUMBER_PARTS).join(DOT))
  const words = distinct([...split(plain.replace(DOTTED_NUMBER, " ")), ...dotted])
  return words.map((prefix) => ({ prefix, forms: otherForms(prefix).filter((form) => !form.startsWith(prefix)) }))
}

export function matchesAny(text: string, query: readonly QueryWord[]): boolean {
  return indexWords(text).some((word) =>
    query.some(({ prefix, forms }) => word.startsWith(prefix) || forms.includes(word)),
  )
}

/** English endings, as singular and plural. */
const ENDINGS = [
  ...["s", "x", "z", "ch", "sh", "o"].map((end) => `${end}:${end}es`),
  ..."y:ies iz:izzes lf:lves eaf:eaves ief:ieves knife:knives life:lives wife:wives sis:ses axis:axes".split(" "),
  ..."ex:ices ix:ices erion:eria enon:ena man:men child:children person:people mouse:mice foot:feet".split(" "),
  ..."tooth:teeth datum:data medium:media".split(" "),
].map((pair) => pair.split(":") as [string, string])

/** Words that only look like the plural of another common word. */
const NO_PLURALS = new Set(["news", "https", "its", "his", "has", "does", "goes", "this"])

/** The word's possible singular or plural forms. A form that is no real word matches nothing, so it does no harm. */
function otherForms(word: string): string[] {
  if (word.length < 3 || NO_PLURALS.has(word)) return []
  const swapped = (from: string, to: string) => (word.endsWith(from) ? [word.slice(0, -from.length) + to] : [])
  const forms = ENDINGS.flatMap(([one, many]) => [...swapped(one, many), ...swapped(many, one)])
  return [...(word.endsWith("ss") ? [] : swapped("s", "")), ...forms.filter(({ length }) => length > 2)]
}
