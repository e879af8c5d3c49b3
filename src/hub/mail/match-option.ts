/** Finds the option that an answer names, by its text or by its number from 1. */
export function matchOption(options: readonly string[], answer: string): string | undefined {
  const wanted = answer.trim().toLowerCase()
  const named = options.find((option) => option.toLowerCase() === wanted)
  return named ?? (/^\d+$/.test(wanted) ? options[Number(wanted) - 1] : undefined)
}
