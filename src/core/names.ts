export const HUMAN = "human"
export const HUB = "earshot"
export const EVERYONE = "all"

export const NAME_PATTERN = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]{0,63}$/u

// What is longer is no name however it is spelled, so the rest of it is not worth a look.
const LONGEST_SPELLING = 500

/** A name as it is stored: without the optional `@` or `#`. */
export function bareName(name: string): string {
  return name.trim().slice(0, LONGEST_SPELLING).replace(/^[@#]/, "").normalize("NFC")
}

/** What two spellings of one name have in common. */
export function nameKey(name: string): string {
  // Through upper case, so that ß meets SS and ς meets σ.
  return bareName(name).normalize("NFKC").toUpperCase().toLowerCase()
}

/** Commas separate names everywhere, so `a,b` and `["a", "b"]` are the same. */
export function splitNames(names: string | readonly string[]): string[] {
  return [names]
    .flat()
    .flatMap((item) => item.split(","))
    .map((name) => name.trim())
    .filter(Boolean)
}
