import { terminalWidth } from "../helpers/terminal.js"
import { widthOf } from "./table.js"

/** Breaks `text` between words, and starts each further line under its first word. */
export function wrap(start: string, text: string, indent = widthOf(start), width = terminalWidth()): string {
  return wrapParts(start, text.split(" "), " ", indent, width)
}

/** Puts as many parts on each line as fit, and never breaks one. */
export function wrapParts(
  start: string,
  parts: readonly string[],
  between: string,
  indent: number,
  width: number,
): string {
  const lines: string[] = []
  let line = start
  for (const [index, part] of parts.entries()) {
    const longer = line + (index === 0 ? "" : between) + part
    if (widthOf(longer) <= width || (index === 0 && widthOf(start) <= indent)) line = longer
    else {
      lines.push(line.trimEnd())
      line = " ".repeat(indent) + part
    }
  }
  return [...lines, line.trimEnd()].join("\n")
}
