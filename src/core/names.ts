export const HUMAN = "human"
export const HUB = "earshot"
export const EVERYONE = "all"

export const NAME_PATTERN = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]{0,63}$/u

// Longer input can't be a valid name, so it is truncated before the costly normalizing.
const MAX_INPUT_LENGTH = 500

/** A name as it is stored: without the optional `@` or `#`. */
export function bareName(name: string): string {
  return name.trim().slice(0, MAX_INPUT_LENGTH).replace(/^[@#]/, "").normalize("NFC")
}

/** The key by which names are compared: the same for every spelling of one name. */
export function nameKey(name: string): string {
  // Going through upper case makes ß match SS, and ς match σ.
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
