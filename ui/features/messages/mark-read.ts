import { type RefObject, useEffect, useRef } from "react"
import { MAX_PAGE_SIZE } from "../../../src/core/limits.js"
import { call } from "../../api/client.js"
import { useOverview } from "../../api/overview.js"
import type { Entry } from "../../api/types.js"
import { useTabVisible } from "../../hooks/use-tab-visible.js"

const toAck = new Set<string>()

/** Batches the messages that appear together into one `ack`. If that call fails, they stay unread. */
function markRead(id: string): void {
  if (toAck.size === 0) {
    setTimeout(() => {
      call("ack", { ids: [...toAck] }).catch(() => {})
      toAck.clear()
    })
  }
  toAck.add(id)
}

/** Acknowledges the user's own copy of a message once the element with the returned ref has been on screen. */
export function useMarkReadWhenVisible(entry: Entry | null): RefObject<HTMLElement | null> {
  const element = useRef<HTMLElement>(null)
  const { me } = useOverview()
  const isUnread = entry?.deliveries.some(
    ({ to, state, mode }) => to === me && state === "queued" && mode !== "passive",
  )
  const id = useTabVisible() && isUnread ? entry?.id : undefined
  useEffect(() => {
    if (!id || !element.current) return
    const observer = new IntersectionObserver(
      (changes) => changes.some((change) => change.isIntersecting) && markRead(id),
    )
    observer.observe(element.current)
    return () => observer.disconnect()
  }, [id])
  return element
}

/** The ids of the user's unread messages, from one sender or from all. */
export async function fetchUnreadIds(sender?: string): Promise<string[]> {
  const ids: string[] = []
  let cursor: string | undefined
  do {
    const { messages, next } = await call("inbox", { limit: MAX_PAGE_SIZE, cursor, passive: false })
    ids.push(...messages.filter(({ from }) => from === (sender ?? from)).map(({ id }) => id))
    cursor = next ?? undefined
  } while (cursor && ids.length < MAX_PAGE_SIZE)
  return ids.slice(0, MAX_PAGE_SIZE)
}
