/** What must be known of a client's command line to tell its options from its first prompt. */
interface Syntax {
  /** The options that take no value. Any other takes the next word, so that one that is new keeps its value. */
  flags: RegExp
  /** The options that take every word up to the next option. */
  lists: RegExp
  /** The options that choose a conversation, or belong to its first prompt. */
  once: RegExp
  /** A word on its own is no prompt, but something like a folder. */
  keepsOperands?: boolean
}

const isOption = (word: string) => /^--?([a-z]|$)/i.test(word)

/** The arguments of a client's first start that hold for a later one too. */
export function lastingArgs(given: readonly string[], { flags, lists, once, keepsOperands }: Syntax): string[] {
  const words = given.slice(0, given.includes("--") ? given.indexOf("--") : undefined)
  const kept: string[] = []
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const name = isOption(word) ? /^(--[^=]+|-.)/.exec(word)?.[0] : undefined
    const most = name !== word || flags.test(word) ? 0 : lists.test(word) ? words.length : 1
    const nextOption = words.findIndex(isOption)
    const values = words.splice(0, nextOption < 0 ? most : Math.min(most, nextOption))
    if (name === undefined ? keepsOperands : !once.test(name)) kept.push(word, ...values)
  }
  return kept
}
