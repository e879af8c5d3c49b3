import { createScanner, type Node, parseTree } from "jsonc-parser"
import { lineEndingOf } from "./marked-lines.js"

// Changes JSON with comments in place. The parser's own `modify` reformats the neighbours of a change and drops their
// comments. Here an addition only inserts text, and a removal takes out that very text.

export type Path = readonly (string | number)[]

/** Adds a property to the object at `path` or, with no key, an item to the list there. */
export function append(text: string, path: Path, value: unknown, key?: string): string {
  const container = nodeAt(text, path)
  const last = container.children?.at(-1)
  const closer = endOf(container) - 1
  const afterComments = text.slice(0, closer).trimEnd().length
  const { eol, step } = styleOf(text)
  const written = (indent: string | null) =>
    (key === undefined ? "" : `${JSON.stringify(key)}: `) + render(text, value, indent)

  if (!last) {
    const outer = indentAt(text, container.offset)
    const beforeCloser = text.slice(afterComments, closer).includes("\n") ? "" : eol + outer
    return splice(text, afterComments, afterComments, eol + outer + step + written(outer + step) + beforeCloser)
  }
  const indent = /\n/.test(text.slice(container.offset, closer)) ? indentFor(text, container, last) : null
  const addition = (indent === null ? " " : eol + indent) + written(indent)
  if (commaAfter(text, last) !== null) return splice(text, afterComments, afterComments, `${addition},`)
  return splice(splice(text, afterComments, afterComments, addition), endOf(last), endOf(last), ",")
}

export function replace(text: string, path: Path, value: unknown): string {
  const node = nodeAt(text, path)
  const isOneLine = !text.slice(node.offset, endOf(node)).includes("\n")
  return splice(text, node.offset, endOf(node), render(text, value, isOneLine ? null : indentAt(text, node.offset)))
}

export function remove(text: string, path: Path): string {
  const value = nodeAt(text, path)
  const node = value.parent?.type === "property" ? value.parent : value
  const container = node.parent as Node
  const siblings = container.children ?? []
  const previous = siblings[siblings.indexOf(node) - 1]
  const ownComma = commaAfter(text, node)
  const comma = ownComma ?? (previous ? commaAfter(text, previous) : null)

  const rest = ownComma === null ? text : splice(text, ownComma, ownComma + 1)
  const inner = rest.slice(container.offset + 1, node.offset) + rest.slice(endOf(node))
  const closer = /^\s*[\]}]/.exec(inner)?.[0]
  if (closer) return rest.slice(0, container.offset + 1) + inner.slice(closer.length - 1)

  const spaceBefore = rest.slice(0, node.offset).trimEnd().length
  const spaceAfter = /^[ \t]*/.exec(rest.slice(endOf(node)))?.[0].length ?? 0
  const endsLine = /[\r\n]/.test(rest[endOf(node) + spaceAfter] ?? "")
  // The rest of the line must not move up behind a `//` comment.
  const followsComment = /\/\/.*$/.test(rest.slice(previous ? endOf(previous) : container.offset, spaceBefore))
  const keepsPlace = !endsLine && (!previous || followsComment)
  const left = keepsPlace ? splice(rest, node.offset, endOf(node) + spaceAfter) : splice(rest, spaceBefore, endOf(node))
  return ownComma === null && comma !== null ? splice(left, comma, comma + 1) : left
}

/** Of two properties with one name, the later counts, as in every parser. */
function nodeAt(text: string, path: Path): Node {
  const childOf = (node: Node | undefined, step: string | number) =>
    typeof step === "number"
      ? node?.children?.[step]
      : node?.children?.findLast(({ children }) => children?.[0]?.value === step)?.children?.[1]
  const node = path.reduce(childOf, parseTree(text, [], { allowTrailingComma: true }))
  if (!node) throw new Error(`${path.join(".")} is missing from it`)
  return node
}

function commaAfter(text: string, node: Node): number | null {
  const scanner = createScanner(text, true)
  scanner.setPosition(endOf(node))
  scanner.scan()
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : null
}

function styleOf(text: string): { eol: string; step: string } {
  return { eol: lineEndingOf(text), step: /^([ \t]+)"/m.exec(text)?.[1] ?? "  " }
}

/** A null indent puts the value on one line. */
function render(text: string, value: unknown, indent: string | null): string {
  const { eol, step } = styleOf(text)
  return indent === null ? JSON.stringify(value) : JSON.stringify(value, null, step).replaceAll("\n", eol + indent)
}

function indentFor(text: string, container: Node, last: Node): string {
  const isOnFirstLine = !text.slice(container.offset, last.offset).includes("\n")
  return indentAt(text, last.offset) + (isOnFirstLine ? styleOf(text).step : "")
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? ""
}

function endOf({ offset, length }: Node): number {
  return offset + length
}

function splice(text: string, start: number, end: number, insertion = ""): string {
  return text.slice(0, start) + insertion + text.slice(end)
}
