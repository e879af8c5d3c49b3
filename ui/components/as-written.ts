// Agents write code into their prose, and Markdown takes much of it for markup: `__init__.py` turns bold, and the stars
// of a glob vanish. This plugin for remark keeps the markup that code doesn't resemble, and shows the rest as written.

interface Node {
  type: string
  value?: string
  url?: string
  children?: Node[]
  data?: { hProperties?: object }
  position?: { start: { offset?: number }; end: { offset?: number } }
}

/** Each of these would drop or replace characters. */
const NEVER_PARSED = ["characterReference", "hardBreakEscape", "definition", "gfmFootnoteDefinition"]

/** Returns an absolute http, https or mailto URL, and undefined for anything else. */
export function safeUrl(source: string): string | undefined {
  const url = URL.canParse(source) ? new URL(source) : null
  return url && ["http:", "https:", "mailto:"].includes(url.protocol) ? url.href : undefined
}

/** Bold is two stars around whole words, and not part of a path, a glob or a sum. */
function isBold(source: string, start: number, end: number): boolean {
  const [before, after] = [source.slice(Math.max(0, start - 1), start), source.slice(end, end + 2)]
  return (
    /^\*\*(?![/*]|\.\w+[,;]).*[^/*]\*\*$/s.test(source.slice(start, end)) &&
    !/[\w/\\.*]/.test(before) &&
    !/^([\w/\\*]|\.\w)/.test(after)
  )
}

/** A node of an unknown type is drawn as its value, while a text node would have its lines trimmed. */
const text = (value: string): Node => ({ type: "verbatim", value })
const startOf = (node?: Node) => node?.position?.start.offset

/** Whether a block, once drawn, would hide or change some of what `written` says. */
function misleads(node: Node, written: string): boolean {
  const rows = node.children ?? []
  switch (node.type) {
    // A pipe in a command makes more cells than the table has columns, and those would be dropped.
    case "table":
      return rows.some(({ children = [] }) => children.length > (rows[0]?.children?.length ?? 0))
    // As in `>= 3`, or a line after a quote that would be drawn as part of it.
    case "blockquote":
      return !written.split("\n").every((line) => /^\s*>(\s|$)/.test(line))
    // As in a line of a crontab, or a status code.
    case "list":
      return /^(\d{3}|([-+*]) \2 )/.test(written)
    default:
      return node.type === "thematicBreak" && !written.startsWith("-")
  }
}

/** The parser drops the spaces at the start of a line, which code needs. */
function withIndentation(paragraph: Node, source: string): Node {
  const children = paragraph.children?.map((child, index, all) => {
    const [start, end] = [startOf(child), startOf(all[index + 1]) ?? child.position?.end.offset]
    return child.type === "text" && start !== undefined ? text(source.slice(start, end)) : child
  })
  return { ...paragraph, children }
}

function restore(node: Node, source: string, isEscaped: boolean): Node[] {
  const [start, end] = [startOf(node) ?? 0, node.position?.end.offset ?? 0]
  const written = source.slice(start, end)
  if (misleads(node, written)) return [{ type: "paragraph", children: [text(written)] }]
  const children = node.children
    ?.map((child) =>
      node.type === "root" && child.type === "paragraph" && !isEscaped ? withIndentation(child, source) : child,
    )
    .flatMap((child) => restore(child, source, isEscaped))
  const withMarks = (width: number) => [text(written.slice(0, width)), ...(children ?? []), text(written.slice(-width))]
  const withProperties = (hProperties: object) => [{ ...node, children, data: { hProperties } }]

  if (node.type === "emphasis" && !(isEscaped && written.startsWith("*"))) return withMarks(1)
  if (node.type === "strong" && !isBold(source, start, end)) return withMarks(2)
  if (node.url !== undefined && !safeUrl(node.url)) return node.position ? [text(written)] : (children ?? [])
  // The lines of a diff are lists too, and their marks are all that tells them apart.
  if (node.type === "list") return withProperties({ dataMark: written[0] })
  if (node.type === "listItem" && /^\d/.test(written)) return withProperties({ value: Number.parseInt(written, 10) })
  return [children ? { ...node, children } : node]
}

/** `isEscaped` is for text in which the hub has put a backslash before each character that isn't meant as markup. */
export function asWritten(this: { data(): object }, { isEscaped }: { isEscaped: boolean }) {
  const data: { micromarkExtensions?: object[] } = this.data()
  const disable = { null: isEscaped ? NEVER_PARSED : [...NEVER_PARSED, "characterEscape"] }
  data.micromarkExtensions = [...(data.micromarkExtensions ?? []), { disable }]
  return (tree: Node, file: object) => restore(tree, String(file), isEscaped)[0]
}
