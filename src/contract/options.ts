// How typed words name one of a question's options.

const NUMBERS = /(?<![\p{L}\d])\d+/gu

/** The options that the words spell: the one that is spelled exactly, or else all that differ only in letter case. */
export function optionsSpelled(options: readonly string[], typed: string): string[] {
  const words = typed.trim().replace(/\s+/g, " ")
  const exact = options.find((option) => option === typed) ?? options.find((option) => option === words)
  if (exact !== undefined) return [exact]
  return [...new Set(options.filter((option) => option.toLowerCase() === words.toLowerCase()))]
}

/** The option at a position from 1, unless the number could be meant as a value, as 2 is among 4, 8 and 12. */
export function optionAt(options: readonly string[], position: number): string | undefined {
  const numbersIn = (option = "") => (option.match(NUMBERS) ?? []).map(Number)
  const isAmbiguous = options.some((option, index) => {
    const numbers = numbersIn(option)
    // Between "At 02:00" and "Now", a 1 can only be the position.
    const isLoneTime = /\d:\d\d/.test(option) && options.filter((other) => /\d/.test(other)).length === 1
    if (index + 1 === position) return numbers.length > 0 && numbers[0] !== position && !isLoneTime
    return numbers.includes(position) || (/^[\d.,+-]+$/.test(option) && numbers[0] !== index + 1)
  })
  return isAmbiguous ? undefined : options[position - 1]
}

/** Whether each option can be picked by its position. Only then are they shown with numbers. */
export function areNumbered(options: readonly string[]): boolean {
  return options.every((_, index) => optionAt(options, index + 1) !== undefined)
}

export function isBareNumber(typed: string): boolean {
  return /^\s*\d+\s*$/.test(typed)
}

/** The one option that the words can mean, by its text or else by its position. */
export function matchOption(options: readonly string[], typed: string): string | undefined {
  const [spelled, another] = optionsSpelled(options, typed)
  if (spelled !== undefined) return another === undefined ? spelled : undefined
  return isBareNumber(typed) ? optionAt(options, Number(typed)) : undefined
}
