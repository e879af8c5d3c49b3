const BEGIN = "# earshot: from here to the next mark is written by earshot connect"
const END = "# earshot: end"

export const lineEndingOf = (text: string) => (text.includes("\r\n") ? "\r\n" : "\n")

/** Finds the client's block. `start` and `end` include the two marker comments, and `inner` doesn't. */
export function blockIn(text: string, name: string): { start: number; end: number; inner: string } | null {
  const begin = `${BEGIN} ${name}`
  const start = text.indexOf(begin)
  if (start < 0) return null
  const last = text.indexOf(END, start)
  const inner = text.slice(start + begin.length, last)
  if (last < 0 || inner.includes(BEGIN)) throw new Error(`the line "${END}" is missing after earshot's part of it`)
  return { start, end: last + END.length, inner }
}

/** Replaces the client's block, or else appends one. */
export function withLines(text: string, name: string, lines: readonly string[]): string {
  const eol = lineEndingOf(text)
  const block = [`${BEGIN} ${name}`, ...lines, END].join(eol)
  const present = blockIn(text, name)
  if (present) return text.slice(0, present.start) + block + text.slice(present.end)
  // A missing final line break stays missing, so that removing the block restores the file exactly.
  return text === "" || text.endsWith("\n") ? text + block + eol : text + eol + block
}

export function withoutLines(text: string, name: string): string {
  const present = blockIn(text, name)
  if (!present) return text
  const [before, after] = [text.slice(0, present.start), text.slice(present.end)]
  return after === "" ? before.replace(/\r?\n$/, "") : before + after.replace(/^\r?\n/, "")
}
