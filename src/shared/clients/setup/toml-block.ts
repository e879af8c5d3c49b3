import { parse, TomlError } from "smol-toml"
import { dig, readJson } from "../loose-json.js"
import { blockIn, withLines, withoutLines } from "./marked-lines.js"

export const readToml = (path: string) => readJson(path, parse)

/** Throws the cause, as the end of a sentence about the file. */
function parseToml(text: string): unknown {
  try {
    return parse(text)
  } catch (cause) {
    throw cause instanceof TomlError ? new Error(`it is not valid TOML (line ${cause.line})`) : cause
  }
}

/** No library edits TOML and keeps its comments, so ours is a marked part of its own, and the result is checked. */
export function withTable(text: string, name: string, table: readonly string[], lines: readonly string[]): string {
  const present = dig(parseToml(text), ...table)
  if (present !== undefined && !blockIn(text, name))
    throw new Error("it has a server called earshot that connect didn't write")
  const changed = withLines(withOthersOutside(text, name, table), name, lines)
  try {
    parse(changed)
  } catch {
    throw new Error(
      present === undefined
        ? `${table[0]} in it is an inline table, which can't be added to`
        : `it sets a part of ${table.join(".")} that connect sets too`,
    )
  }
  return changed
}

export function withoutTable(text: string, name: string, table: readonly string[]): string {
  parseToml(text)
  if (!blockIn(text, name)) return text
  // With only what was added below our table, the client would find a server that has no command.
  const left = sectionsOf(withoutLines(withOthersOutside(text, name, table), name))
    .map((section) => (headerOf(section).startsWith(`${table.join(".")}.`) ? commentsAtEndOf(section) : section))
    .join("")
  parseToml(left)
  return left
}

/** A program that adds a table to the file puts it before the last comment, which may be our closing mark. */
function withOthersOutside(text: string, name: string, table: readonly string[]): string {
  const block = blockIn(text, name)
  const others = sectionsOf(block?.inner ?? "").filter((section) => !["", table.join(".")].includes(headerOf(section)))
  if (!block || others.length === 0) return text
  const eol = text.includes("\r\n") ? "\r\n" : "\n"
  const ours = others.reduce((rest, section) => rest.replace(section, ""), text.slice(block.start, block.end))
  return text.slice(0, block.start) + ours + eol + others.join("").trimEnd() + text.slice(block.end)
}

const HEADER = /^[ \t]*\[\[?([^\n,]+?)\]\]?[ \t]*(?:#.*)?\r?$/m

/** Each but the first starts with a table's header. */
function sectionsOf(text: string): string[] {
  const starts = [0, ...[...text.matchAll(new RegExp(HEADER, "gm"))].map(({ index }) => index)]
  return starts.map((start, index) => text.slice(start, starts[index + 1]))
}

function headerOf(section: string): string {
  return HEADER.exec(section)?.[1]?.replace(/["'\s]/g, "") ?? ""
}

/** They are about what follows. */
function commentsAtEndOf(section: string): string {
  return /(?<=\n)#.*(?:\r?\n(?:#.*)?)*$/.exec(section)?.[0] ?? ""
}
