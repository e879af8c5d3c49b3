import "./markdown.css"
import { memo, type ReactNode } from "react"
import ReactMarkdown, { type Components } from "react-markdown"
import remarkGfm from "remark-gfm"
import { printable } from "../../src/core/text.js"
import { Boundary } from "./error-boundary.js"

// Whoever wrote the text may be hostile. HTML in it stays text, an image is only ever a link, and a link goes to the
// web or to a mail program, never into this page.

// Some texts take the parser a time that grows with the square of their length.
const LONGEST = 50_000
const MOST_MARKS = 1500

/** Undefined unless it is a whole http, https or mailto address. */
export function safeUrl(written: string): string | undefined {
  const url = URL.canParse(written) ? new URL(written) : null
  return url && ["http:", "https:", "mailto:"].includes(url.protocol) ? url.href : undefined
}

function OutsideLink({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!href) return children
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children || href}
    </a>
  )
}

// A message's heading is no heading of the page.
const Heading = ({ children }: { children?: ReactNode }) => <p className="heading">{children}</p>

const COMPONENTS: Components = {
  a: ({ href, children }) => <OutsideLink href={href}>{children}</OutsideLink>,
  img: ({ src, alt }) => <OutsideLink href={src}>{`Image${alt ? `: ${alt}` : ""}`}</OutsideLink>,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "To do"} />,
  pre: ({ children }) => <Code>{children}</Code>,
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls sideways
    <table tabIndex={0}>{children}</table>
  ),
  ...Object.fromEntries(["h1", "h2", "h3", "h4", "h5", "h6"].map((tag) => [tag, Heading])),
}

interface Tree {
  value?: string
  properties?: { alt?: unknown }
  children?: Tree[]
}

/** Markdown turns `&#x202e;` into the very character that was spelt out before parsing. */
function spellOut(node: Tree): void {
  if (node.value) node.value = printable(node.value)
  if (typeof node.properties?.alt === "string") node.properties.alt = printable(node.properties.alt)
  node.children?.forEach(spellOut)
}

export function Code({ children }: { children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <pre className="code" tabIndex={0}>
      {children}
    </pre>
  )
}

export const Markdown = memo(function Markdown({ text: written }: { text: string }): ReactNode {
  const text = printable(written.replace(/\r\n?/g, "\n"))
  const plain = <p>{text}</p>
  const isTooSlow = text.length > LONGEST || (text.match(/[*[>]|\b_|_\b|[-+.] (?=[-+\d])/g)?.length ?? 0) > MOST_MARKS
  return (
    <div className="markdown" dir="auto">
      {isTooSlow ? (
        plain
      ) : (
        <Boundary fallback={plain}>
          <ReactMarkdown
            remarkPlugins={[remarkGfm]}
            rehypePlugins={[() => spellOut]}
            components={COMPONENTS}
            urlTransform={safeUrl}
          >
            {text}
          </ReactMarkdown>
        </Boundary>
      )}
    </div>
  )
})
