import type { ReactNode } from "react"
import type { History } from "../api/infinite-list.js"

/** The old end of a log. `otherwise` says how to reach what lies beyond all that the page shows. */
export function Older({
  history,
  title,
  otherwise,
}: {
  history: History<unknown>
  title: string
  otherwise: string
}): ReactNode {
  if (history.isFull) return <p className="older muted small">The page goes no further back. {otherwise}</p>
  return (
    history.hasOlder && (
      <button type="button" className="button older" onClick={history.loadOlder}>
        {title}
      </button>
    )
  )
}
