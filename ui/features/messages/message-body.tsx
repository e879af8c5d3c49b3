import "./messages.css"
import { type ReactNode, useState } from "react"
import { oneLine, printable } from "../../../src/core/text.js"
import { useHub } from "../../api/queries.js"
import type { Entry } from "../../api/types.js"
import { Badge } from "../../components/badge.js"
import { Problem } from "../../components/feedback.js"
import { Code, Markdown } from "../../components/markdown.js"
import { RefLink } from "./ref-link.js"

/** All that the sender wrote, but for the options. */
export function Body({ entry, hidesRef = false }: { entry: Entry; hidesRef?: boolean }): ReactNode {
  const [wantsAll, setWantsAll] = useState(false)
  const whole = useHub("show", { id: entry.id }, { enabled: wantsAll, meta: { isFixed: true } })
  const { text, display, data } = (wantsAll && whole.data) || entry
  const ref = hidesRef ? null : entry.ref
  return (
    <div className="body">
      {entry.subject && <p className="subject">{entry.subject}</p>}
      {text && <Markdown text={text} />}
      {display && (
        <div className="display">
          <Markdown text={display} />
        </div>
      )}
      {entry.isCut && !(wantsAll && whole.data) && (
        <button type="button" className="text-button" onClick={() => setWantsAll(true)}>
          Show all of it
        </button>
      )}
      <Problem error={whole.error} />
      {data !== null && <Data value={data} />}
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

export function Data({ value }: { value: unknown }): ReactNode {
  const [isOpen, setIsOpen] = useState(false)
  return (
    <details className="data" onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>Data</summary>
      {isOpen && <Code>{printable(JSON.stringify(value, null, 2))}</Code>}
    </details>
  )
}
