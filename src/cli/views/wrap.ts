import { terminalWidth } from "../helpers/terminal.js"
import { widthOf } from "./table.js"

// wrap-ansi can't keep a part with spaces on one line, and one dash in its text doubles the time that `status` takes.

/** Puts `text` after `start`, breaks it between words, and indents every line but the first. */
export function wrap(start: string, text: string, indent = widthOf(start), width = terminalWidth()): string {
  return wrapParts(start, text.split(" "), " ", indent, width)
}

/** Like `wrap`, for parts that must each stay on one line. The separator is left out at a line break. */
export function wrapParts(start: string, parts: string[], separator: string, indent: number, width: number): string {
  const lines: string[] = []
  let line = start
  for (const [index, part] of parts.entries()) {
    const longer = line + (index === 0 ? "" : separator) + part
    if (widthOf(longer) <= width || (index === 0 && widthOf(start) <= indent)) line = longer
    else {
      lines.push(line.trimEnd())
      line = " ".repeat(indent) + part
    }
  }
  return [...lines, line.trimEnd()].join("\n")
}
