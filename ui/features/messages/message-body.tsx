import "./messages.css"
import { useState } from "react"
import { oneLine, printable } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import type { Entry } from "../../api/types.js"
import { Badge } from "../../components/badge.js"
import { ErrorAlert } from "../../components/feedback.js"
import { CodeBlock, Markdown } from "../../components/markdown.js"
import { RefLink } from "./ref-link.js"

/** The kinds under which the hub sends status lines and standups. */
const ESCAPED_KINDS = ["status_update", "response"]

/** Everything that the sender wrote, except the answer options. */
export function MessageBody({ entry, hideRef = false }: { entry: Entry; hideRef?: boolean }) {
  const [isExpanded, setIsExpanded] = useState(false)
  const full = useHubQuery("show", { id: entry.id }, { enabled: isExpanded, meta: { isLive: false } })
  const { text, display, data } = (isExpanded && full.data) || entry
  const ref = hideRef ? null : entry.ref
  return (
    <div className="message-body">
      {entry.subject && <p className="subject">{entry.subject}</p>}
      {text && <Markdown text={text} isEscaped={entry.via === "hub" && ESCAPED_KINDS.includes(entry.kind)} />}
      {display && (
        <div className="message-display">
          <Markdown text={display} />
        </div>
      )}
      {entry.isCut && !(isExpanded && full.data) && (
        <button type="button" className="text-button" onClick={() => setIsExpanded(true)}>
          Show all of it
        </button>
      )}
      <ErrorAlert error={full.error} />
      {data !== null && <DataDisclosure value={data} />}
      {(ref || entry.tags.length > 0) && (
        <div className="row wrap">
          {ref && <RefLink entry={entry} to={ref} />}
          {entry.tags.map((tag) => (
            <Badge key={tag}>#{oneLine(tag)}</Badge>
          ))}
        </div>
      )}
    </div>
  )
}

export function DataDisclosure({ value }: { value: unknown }) {
  const [isOpen, setIsOpen] = useState(false)
  return (
    <details className="data-disclosure" onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary className="meta">Data</summary>
      {isOpen && <CodeBlock>{printable(JSON.stringify(value, null, 2))}</CodeBlock>}
    </details>
  )
}
