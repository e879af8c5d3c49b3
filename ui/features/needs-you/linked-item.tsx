import { type RefObject, useEffect, useState } from "react"
import { KINDS } from "../../../src/contract/kinds.js"
import { needPath } from "../../../src/contract/page-paths.js"
import { useOverview } from "../../api/overview.js"
import type { PendingItem } from "../../api/types.js"
import { Link, memberPath, taskPath, threadPath, toPath, useRoute } from "../../lib/router.js"

// A webhook links to `/needs/KIND/NAME`. By the time that somebody follows the link, the item may have been dealt with.

/** The page has its own names for some kinds of message, and the address has the message's. */
export function cardPath(item: PendingItem): string {
  return needPath({ ...item, kind: item.message?.kind ?? item.kind })
}

/** Brings the linked card into view, once. `isGone` means that the list didn't have it when the link was opened. */
export function useLinkedItem(list: RefObject<HTMLElement | null>, showMore: () => void) {
  const { pending, pendingCount } = useOverview()
  const { segments } = useRoute()
  const asked = segments[0] === "needs" && segments[1] ? toPath(...segments) : null
  // An address that names only the agent leads to its first dialog.
  const path = asked && (pending.map(cardPath).find((one) => `${one}/`.startsWith(`${asked}/`)) ?? asked)
  const isListed = pending.some((item) => cardPath(item) === path)
  const [shown, setShown] = useState<string | null>(null)
  const isWanted = asked !== null && shown !== asked
  const hasMore = pendingCount > pending.length

  // biome-ignore lint/correctness/useExhaustiveDependencies: only a longer list may ask for one more page
  useEffect(() => {
    if (!isWanted) return
    const card = list.current?.querySelector<HTMLElement>("[data-linked]")
    if (!card) return hasMore ? showMore() : undefined
    card.focus({ preventScroll: true })
    card.scrollIntoView({ block: "nearest" })
    setShown(asked)
  }, [isWanted, path, isListed, pending.length])

  return { linkedPath: path, isGone: isWanted && !isListed && !hasMore }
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
