import { withCommas } from "../../core/text.js"

/** No member's name or message's id has a colon. */
export const DIALOG_ID_PREFIX = "dialog:"

/** More than anyone reads before they allow it, and little enough to store and show. */
export const MAX_DIALOG_LENGTH = 50_000

export const TOO_LONG_TO_ALLOW = `Only its first ${withCommas(MAX_DIALOG_LENGTH)} characters are shown, so it can be allowed only in its window.`

export function isDialogId(id: string): boolean {
  return id.toLowerCase().startsWith(DIALOG_ID_PREFIX)
}

/** What has no shape of its own, or looks like a plain space and is none. Only spaces, tabs and line feeds are spared. */
const INVISIBLE = /(?![ \t\n])([\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u

/** Splits text at its invisible characters, each of which is spelled out as in `U+202E`. */
export function revealInvisible(text: string): { text: string; isInvisible: boolean }[] {
  const spell = (character: string) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`
  return text
    .split(INVISIBLE)
    .map((part, index) =>
      index % 2 === 0 ? { text: part, isInvisible: false } : { text: spell(part), isInvisible: true },
    )
}
