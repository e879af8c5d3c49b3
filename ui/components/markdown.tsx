import "./markdown.css"
import { memo, type ReactNode } from "react"
import ReactMarkdown, { type Components } from "react-markdown"
import remarkGfm from "remark-gfm"
import { printable } from "../../src/core/text.js"
import { asWritten, safeUrl } from "./as-written.js"
import { ErrorBoundary } from "./error-boundary.js"

// Markdown comes from agents, so it is untrusted. HTML in it stays text, an image is rendered as a link, and links lead
// only to the web or to a mail program, never into this page.

// Some inputs take the parser quadratic time, so text beyond these limits is shown unparsed.
const MAX_LENGTH = 50_000
const MAX_MARKUP_TOKENS = 1500

function ExternalLink({ href, children }: { href?: string; children?: ReactNode }) {
  if (!href) return children
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children || href}
    </a>
  )
}

// Headings in a message must stay out of the page's own outline.
const Heading = ({ children }: { children?: ReactNode }) => <p className="heading">{children}</p>

const COMPONENTS: Components = {
  a: ({ href, children }) => <ExternalLink href={href}>{children}</ExternalLink>,
  img: ({ src, alt }) => <ExternalLink href={src}>{`Image${alt ? `: ${alt}` : ""}`}</ExternalLink>,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "To do"} />,
  pre: ({ children }) => <CodeBlock>{children}</CodeBlock>,
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a wide table
    <table tabIndex={0}>{children}</table>
  ),
  ...Object.fromEntries(["h1", "h2", "h3", "h4", "h5", "h6"].map((tag) => [tag, Heading])),
}

export function CodeBlock({ children }: { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll the block
    <pre className="code" tabIndex={0}>
      {children}
    </pre>
  )
}

interface Props {
  text: string
  /** The hub worded it, and has escaped the words that it quotes. In any other text, a backslash is a backslash. */
  isEscaped?: boolean
}

export const Markdown = memo(function Markdown({ text: source, isEscaped = false }: Props) {
  const text = printable(source.replace(/\r\n?/g, "\n"))
  const plain = <p>{text}</p>
  const isTooSlow =
    text.length > MAX_LENGTH || (text.match(/[*[>]|\b_|_\b|[-+.] (?=[-+\d])/g)?.length ?? 0) > MAX_MARKUP_TOKENS
  return (
    <div className="markdown" dir="auto">
      {isTooSlow ? (
        plain
      ) : (
        <ErrorBoundary fallback={plain}>
          <ReactMarkdown
            remarkPlugins={[
              [remarkGfm, { singleTilde: false }],
              [asWritten, { isEscaped }],
            ]}
            components={COMPONENTS}
            urlTransform={safeUrl}
          >
            {text}
          </ReactMarkdown>
        </ErrorBoundary>
      )}
    </div>
  )
})
