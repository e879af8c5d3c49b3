import { parse, TomlError } from "smol-toml"
import { dig, readJson } from "../loose-json.js"
import { blockIn, lineEndingOf, withLines, withoutLines } from "./marked-lines.js"

export const readToml = (path: string) => readJson(path, parse)

function parseToml(text: string): unknown {
  try {
    return parse(text)
  } catch (cause) {
    throw cause instanceof TomlError ? new Error(`it is not valid TOML (line ${cause.line})`) : cause
  }
}

/** No library edits TOML and keeps its comments. So our table is a marked block of lines, and the result is checked. */
export function withTable(text: string, name: string, table: readonly string[], lines: readonly string[]): string {
  const present = dig(parseToml(text), ...table)
  if (present !== undefined && !blockIn(text, name))
    throw new Error("it has a server called earshot that connect didn't write")
  const changed = withLines(withOthersOutside(text, name, table), name, lines)
  try {
    parse(changed)
  } catch {
    if (present === undefined) throw new Error(`${table[0]} in it is an inline table, which can't be added to`)
    throw new Error(`it sets a part of ${table.join(".")} that connect sets too`)
  }
  return changed
}

export function withoutTable(text: string, name: string, table: readonly string[]): string {
  parseToml(text)
  if (!blockIn(text, name)) return text
  // Subtables of ours go too, or the client would find a server that has no command.
  const left = sectionsOf(withoutLines(withOthersOutside(text, name, table), name))
    .map((section) => (headerOf(section).startsWith(`${table.join(".")}.`) ? commentsAtEndOf(section) : section))
    .join("")
  parseToml(left)
  return left
}

/** Moves other tables out of our block. A program that appends one puts it before the last comment, our end marker. */
function withOthersOutside(text: string, name: string, table: readonly string[]): string {
  const block = blockIn(text, name)
  const others = sectionsOf(block?.inner ?? "").filter((section) => !["", table.join(".")].includes(headerOf(section)))
  if (!block || others.length === 0) return text
  const ours = others.reduce((rest, section) => rest.replace(section, ""), text.slice(block.start, block.end))
  return text.slice(0, block.start) + ours + lineEndingOf(text) + others.join("").trimEnd() + text.slice(block.end)
}

const HEADER = /^[ \t]*\[\[?([^\n,]+?)\]\]?[ \t]*(?:#.*)?\r?$/m

/** Splits the text before each table header. */
function sectionsOf(text: string): string[] {
  const starts = [0, ...[...text.matchAll(new RegExp(HEADER, "gm"))].map(({ index }) => index)]
  return starts.map((start, index) => text.slice(start, starts[index + 1]))
}

function headerOf(section: string): string {
  return HEADER.exec(section)?.[1]?.replace(/["'\s]/g, "") ?? ""
}

/** The comments that end a section, which describe the next one. */
function commentsAtEndOf(section: string): string {
  return /(?<=\n)#.*(?:\r?\n(?:#.*)?)*$/.exec(section)?.[0] ?? ""
}
