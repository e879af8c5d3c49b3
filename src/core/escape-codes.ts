// Node's `stripVTControlCharacters` isn't in the browser, and drops a link's address along with its codes.

/** The escape character, and the ways in which logs and `printable` spell it out. */
const ESC = String.raw`(?:\x1b|\\u001[bB]|\\x1[bB]|\\033|\\e(?=\[[\d;]*m)|\^\[(?=\[[\d;]*m))`
const END = String.raw`(?:\x07|\\u0007|\x9c|${ESC}\\)`

/** Colours and clearing the line take no room, so they may stand inside a word. */
const STYLE = new RegExp(String.raw`(?:${ESC}\[|\x9b)[\d;:]{0,64}[mK]|${ESC}\(B`, "g")
const MOVEMENT = new RegExp(String.raw`(?:${ESC}\[|\x9b)[0-?]{0,64}[ -/]{0,2}[@-~]`, "g")
const LINK_OR_TITLE = new RegExp(
  String.raw`${ESC}\](?:8;[\w=:-]{0,250};|\d{1,4};)([^\x07\x1b\x9c\\\n]{0,2083})${END}`,
  "g",
)

/** A terminal's output as its reader sees it, with the address of each link beside the link's text. */
export function withoutEscapeCodes(text: string): string {
  return text.replace(STYLE, "").replace(MOVEMENT, " ").replace(LINK_OR_TITLE, " $1 ")
}
