import type { InfiniteList } from "../api/infinite-list.js"
import { Button } from "./button.js"

/** The oldest end of an infinite list. Once the list is at its limit, `hint` says how to reach older entries. */
export function LoadMore({ list, label, hint }: { list: InfiniteList<unknown>; label: string; hint: string }) {
  if (list.isAtLimit) return <p className="load-more muted small">The page goes no further back. {hint}</p>
  if (!list.hasOlder) return null
  return (
    <Button className="load-more" onClick={list.loadOlder}>
      {label}
    </Button>
  )
}
