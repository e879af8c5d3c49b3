// Reads the patches that git prints. A line of content always has a prefix, so none can pass for a header.

export interface FileSummary {
  path: string
  formerPath: string | null
  change: "added" | "changed" | "renamed" | "deleted"
  lines: { added: number; removed: number } | null
}

export interface PatchLine {
  kind: "added" | "removed" | "context" | "heading"
  /** In the new file, or for a removed line in the old one. */
  number?: number
  text: string
}

const FILE_START = /(?<=^|\n)(?=diff --(?:git|cc|combined) )/
const NOTABLE_HEADER = /^(Binary files |new mode |Submodule )/

export function linesOfPatch(patch: string): PatchLine[] {
  const lines: PatchLine[] = []
  /** How many characters a line's prefix has: two in a merge, and none in a header. */
  let width = 0
  let [oldNumber, newNumber] = [0, 0]
  for (const line of patch.replace(/\n$/, "").split("\n")) {
    const hunk = /^@(@+) -(\d+)[^+]*\+(\d+)[^@]*@+ ?(.*)/s.exec(line)
    if (hunk) {
      const [, marks = "", from, to, context] = hunk
      ;[width, oldNumber, newNumber] = [marks.length, Number(from), Number(to)]
      if (lines.length > 0 || newNumber > 1) lines.push({ kind: "heading", text: context || "⋯" })
    } else if (line.startsWith("diff --")) width = 0
    else if (width === 0) {
      if (NOTABLE_HEADER.test(line)) lines.push({ kind: "heading", text: describeHeader(line) })
    } else if (line.startsWith("\\")) lines.push({ kind: "heading", text: "No line break at the end" })
    else {
      const [prefix, text] = [line.slice(0, width), line.slice(width)]
      const kind = prefix.includes("-") ? "removed" : prefix.includes("+") ? "added" : "context"
      // A merge has several old files.
      lines.push({ kind, text, number: kind !== "removed" ? newNumber++ : width === 1 ? oldNumber : undefined })
      if (kind !== "added") oldNumber++
    }
  }
  return lines
}

function describeHeader(line: string): string {
  return line.startsWith("Binary")
    ? "It is not text, or is too large to compare."
    : line.replace("new mode", "New mode")
}

/** Splits what `git show` prints into the commit's facts, its message and its files. */
export function splitCommit(text: string) {
  const [header = "", ...patches] = text.split(FILE_START)
  const [facts = "", ...paragraphs] = header.split("\n\n")
  const lines = paragraphs.join("\n\n").trimEnd().split("\n")
  const [subject = "", ...body] = lines.map((line) => line.replace(/^ {4}/, ""))
  return {
    facts: facts.split("\n").map((line) => line.replace(/^(commit|Author:|Date:) +/, "")),
    subject,
    body: body.join("\n").trim(),
    files: patches.map((patch) => ({ ...summarize(patch), patch })),
  }
}

function summarize(patch: string): FileSummary {
  const headers = patch.split("\n@@", 1)[0]?.split("\n") ?? []
  const after = (start: string) => headers.find((line) => line.startsWith(start))?.slice(start.length)
  const unquoted = (name: string) => name.replace(/^"(.*)"$/s, "$1").replace(/\\(["\\])/g, "$1")
  // Unless the file was renamed, its name is there twice, as `a/NAME b/NAME`.
  const twice = after("diff --git ")
  const name =
    twice?.slice((twice.length + 1) / 2).replace("b/", "") ?? after("diff --cc ") ?? after("diff --combined ")
  const formerPath = after("rename from ")
  const lines = linesOfPatch(patch)
  const count = (kind: PatchLine["kind"]) => lines.filter((line) => line.kind === kind).length
  return {
    path: unquoted(after("rename to ") ?? after("copy to ") ?? name ?? ""),
    formerPath: formerPath ? unquoted(formerPath) : null,
    change: formerPath ? "renamed" : after("new file") ? "added" : after("deleted file") ? "deleted" : "changed",
    lines: after("Binary files ") ? null : { added: count("added"), removed: count("removed") },
  }
}
