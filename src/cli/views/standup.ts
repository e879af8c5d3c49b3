import type { Standup } from "../../contract/operations/reports.js"
import { linesOf } from "../../core/text.js"
import { style, terminalWidth } from "../helpers/terminal.js"
import { wrapParts } from "./wrap.js"

/** The standup's Markdown, with its lines wrapped to fit. A terminal renders no Markdown, so there it has no escapes. */
export function viewStandup({ markdown }: Standup): string {
  const width = terminalWidth(80)
  const text = process.stdout.isTTY ? markdown.replace(/\\([\\`*[\]<~&_])/g, "$1") : markdown
  const lines = linesOf(text).map((line) => {
    if (line.startsWith("#")) return style.bold(line)
    // A word that would start a list or a heading on a new line stays with the word before it.
    const words = line.split(/ (?![-+>#=|]|\d+[.)](?: |$))/)
    return wrapParts("", words, " ", line.startsWith("- ") ? 2 : 0, width)
  })
  return lines.join("\n")
}
