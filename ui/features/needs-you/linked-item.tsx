import { type RefObject, useEffect, useState } from "react"
import { KINDS } from "../../../src/contract/kinds.js"
import { needPath } from "../../../src/contract/page-paths.js"
import { useOverview } from "../../api/overview.js"
import { Link, memberPath, taskPath, threadPath, toPath, useRoute } from "../../lib/router.js"

// A webhook links to `/needs/KIND/NAME`. By the time that somebody follows the link, the item may have been dealt with.

/** Brings the linked card into view, once. `isGone` means that the list didn't have it when the link was opened. */
export function useLinkedItem(list: RefObject<HTMLElement | null>, showMore: () => void) {
  const { pending, pendingCount } = useOverview()
  const { segments } = useRoute()
  const path = segments[0] === "needs" ? toPath(...segments) : null
  // The page has its own names for some kinds of message, and the link has the message's.
  const index = pending.findIndex((item) => needPath({ ...item, kind: item.message?.kind ?? item.kind }) === path)
  const [shown, setShown] = useState<string | null>(null)
  const isWanted = path !== null && shown !== path
  const hasMore = pendingCount > pending.length

  // biome-ignore lint/correctness/useExhaustiveDependencies: only a longer list may ask for one more page
  useEffect(() => {
    if (!isWanted) return
    const card = list.current?.querySelectorAll<HTMLElement>("[data-list-item]")[index]
    if (!card) return hasMore ? showMore() : undefined
    card.focus({ preventScroll: true })
    card.scrollIntoView({ block: "nearest" })
    setShown(path)
  }, [isWanted, path, index, pending.length])

  return { linked: pending[index], isGone: isWanted && index < 0 && !hasMore }
}

export function DealtWith() {
  const [, kind = "", name = ""] = useRoute().segments
  const [to, place] = placeOf(kind, name)
  return (
    <p className="dealt-with card" role="status">
      That no longer needs you. <Link to={to}>Open {place}</Link>
    </p>
  )
}

function placeOf(kind: string, name: string): [to: string, place: string] {
  if (kind in KINDS) return [threadPath(name), "its thread"]
  if (kind === "blocked_task") return [taskPath(name), "the task"]
  return kind === "permission" || kind === "budget" ? [memberPath(name), "the agent"] : ["/team", "the team"]
}
