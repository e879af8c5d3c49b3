const BEGIN = "# earshot: from here to the next mark is written by earshot connect"
const END = "# earshot: end"

/** From its first mark to the end of its last, and the lines between them. */
export function blockIn(text: string, name: string): { start: number; end: number; inner: string } | null {
  const begin = `${BEGIN} ${name}`
  const start = text.indexOf(begin)
  if (start < 0) return null
  const last = text.indexOf(END, start)
  const inner = text.slice(start + begin.length, last)
  if (last < 0 || inner.includes(BEGIN)) throw new Error(`the line "${END}" is missing after earshot's part of it`)
  return { start, end: last + END.length, inner }
}

/** Puts lines between two marks, which name the client, in place of those that were there or else at the end. */
export function withLines(text: string, name: string, lines: readonly string[]): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n"
  const block = [`${BEGIN} ${name}`, ...lines, END].join(eol)
  const present = blockIn(text, name)
  if (present) return text.slice(0, present.start) + block + text.slice(present.end)
  // A file with no last line break keeps that, so that taking the lines out gives it back as it was.
  return text === "" || text.endsWith("\n") ? text + block + eol : text + eol + block
}

export function withoutLines(text: string, name: string): string {
  const present = blockIn(text, name)
  if (!present) return text
  const [before, after] = [text.slice(0, present.start), text.slice(present.end)]
  return after === "" ? before.replace(/\r?\n$/, "") : before + after.replace(/^\r?\n/, "")
}
