/** The option that these words are, or are the number of. */
export function matchOption(options: readonly string[], written: string): string | undefined {
  const wanted = written.trim().toLowerCase()
  const named = options.find((option) => option.toLowerCase() === wanted)
  return named ?? (/^\d+$/.test(wanted) ? options[Number(wanted) - 1] : undefined)
}
