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

function restore(node: Node, source: string, isEscaped: boolean): Node[] {
  const [start, end] = [node.position?.start.offset ?? 0, node.position?.end.offset ?? 0]
  const text = (from: number, to: number): Node => ({ type: "text", value: source.slice(from, to) })
  const children = node.children?.flatMap((child) => restore(child, source, isEscaped))
  const withMarks = (width: number) => [text(start, start + width), ...(children ?? []), text(end - width, end)]

  if (node.type === "emphasis" && !(isEscaped && source[start] === "*")) return withMarks(1)
  if (node.type === "strong" && !isBold(source, start, end)) return withMarks(2)
  if (node.url !== undefined && !safeUrl(node.url)) return node.position ? [text(start, end)] : (children ?? [])
  if (node.type === "thematicBreak" && source[start] !== "-")
    return [{ type: "paragraph", children: [text(start, end)] }]
  // The lines of a diff are lists too, and their marks are all that tells them apart.
  if (node.type === "list") return [{ ...node, children, data: { hProperties: { dataMark: source[start] } } }]
  return [children ? { ...node, children } : node]
}

/** `isEscaped` is for text in which the hub has put a backslash before each character that isn't meant as markup. */
export function asWritten(this: { data(): object }, { isEscaped }: { isEscaped: boolean }) {
  const data: { micromarkExtensions?: object[] } = this.data()
  const disable = { null: isEscaped ? NEVER_PARSED : [...NEVER_PARSED, "characterEscape"] }
  data.micromarkExtensions = [...(data.micromarkExtensions ?? []), { disable }]
  return (tree: Node, file: object) => restore(tree, String(file), isEscaped)[0]
}
