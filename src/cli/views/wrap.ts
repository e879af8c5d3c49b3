import wrapAnsi from "wrap-ansi"
import { terminalWidth } from "../helpers/terminal.js"
import { widthOf } from "./table.js"

/** Puts `text` after `start`, breaks it between words, and indents every line but the first. */
export function wrap(start: string, text: string, indent = widthOf(start), width = terminalWidth()): string {
  // Holds the place of the part of `start` that reaches past the indent.
  const filler = ".".repeat(Math.max(0, widthOf(start) - indent))
  const wrapped = wrapAnsi(filler + text, width - indent).slice(filler.length)
  return (start + wrapped.replaceAll("\n", `\n${" ".repeat(indent)}`)).trimEnd()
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
