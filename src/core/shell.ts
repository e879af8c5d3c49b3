/** The words as one command line, quoted where this system's shell needs it. */
export function shellCommand(words: readonly string[]): string {
  const quote = (word: string) =>
    process.platform === "win32" ? `"${word.replaceAll("\\", "/")}"` : `'${word.replaceAll("'", `'\\''`)}'`
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quote(word))).join(" ")
}
