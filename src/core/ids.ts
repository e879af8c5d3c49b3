// No i, l, o, 0 or 1, which are misread, and no vowels, which would spell words.
const LETTERS = "bcdfghjkmnpqrstvwxz"
const SYMBOLS = `${LETTERS}23456789`

function pick(from: string): string {
  return from.charAt(Math.floor(Math.random() * from.length))
}

/**
 * An id that a person can type. It starts with a letter, so that nothing takes it for a number.
 * It is no secret, and the caller must check that it is free.
 */
export function shortId(length = 6): string {
  return pick(LETTERS) + Array.from({ length: length - 1 }, () => pick(SYMBOLS)).join("")
}

/** A key for one call. It need not be secret, so commands are spared loading `node:crypto`. */
export function uniqueKey(): string {
  return `${Date.now().toString(36)}-${shortId(16)}`
}
