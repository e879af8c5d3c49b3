import { type RefObject, useEffect, useRef } from "react"
import { MAX_PAGE_SIZE } from "../../../src/core/limits.js"
import { call } from "../../api/client.js"
import { useOverview } from "../../api/overview.js"
import type { Entry } from "../../api/types.js"
import { useIsVisible } from "../../hooks/use-tab-visible.js"

const seen = new Set<string>()

/** Those that appear together are confirmed together. If that fails, they stay unread. */
function markRead(id: string): void {
  if (seen.size === 0) {
    setTimeout(() => {
      call("ack", { ids: [...seen] }).catch(() => {})
      seen.clear()
    })
  }
  seen.add(id)
}

/** Confirms a message to the person once the element has really been on screen. Looking takes nobody else's. */
export function useReadOnSight(entry: Entry | null): RefObject<HTMLElement | null> {
  const element = useRef<HTMLElement>(null)
  const { me } = useOverview()
  const isUnread = entry?.deliveries.some(
    ({ to, state, mode }) => to === me && state === "queued" && mode !== "passive",
  )
  const id = useIsVisible() && isUnread ? entry?.id : undefined
  useEffect(() => {
    if (!id || !element.current) return
    const observer = new IntersectionObserver(
      (sightings) => sightings.some((one) => one.isIntersecting) && markRead(id),
    )
    observer.observe(element.current)
    return () => observer.disconnect()
  }, [id])
  return element
}

/** The ids of the person's unread mail, from one sender or from all. */
export async function unreadFrom(sender?: string): Promise<string[]> {
  const ids: string[] = []
  let cursor: string | undefined
  do {
    const { messages, next } = await call("inbox", { limit: MAX_PAGE_SIZE, cursor, passive: false })
    ids.push(...messages.filter(({ from }) => from === (sender ?? from)).map(({ id }) => id))
    cursor = next ?? undefined
  } while (cursor && ids.length < MAX_PAGE_SIZE)
  return ids.slice(0, MAX_PAGE_SIZE)
}
