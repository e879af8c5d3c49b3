import { useQuery } from "@tanstack/react-query"
import { useRef } from "react"
import type { EarshotError } from "../../src/core/errors.js"

interface Page<Item> {
  entries: Item[]
  next: string | null
}

export interface InfiniteList<Item> {
  /** Newest first. */
  entries: Item[] | undefined
  error: EarshotError | null
  hasOlder: boolean
  /** Older entries exist, but the list has as many as the page keeps up to date. */
  isAtLimit: boolean
  loadOlder(): void
  /** While the user is scrolled away from the newest entry, no loaded entry is dropped. */
  setScrolledAway(isScrolledAway: boolean): void
}

const MAX_ENTRIES = 2000

/**
 * The newest page of a log, and as many older pages as the user has asked for. Every refetch reads one unbroken range
 * from the newest entry down, so no entry can be missed or repeated between pages. It reads on until `isEnough`.
 */
export function useInfiniteList<Item extends { seq: number }>(
  queryKey: unknown[],
  fetchPage: (cursor: string | undefined) => Promise<Page<Item>>,
  isEnough: (entries: Item[]) => boolean = () => true,
): InfiniteList<Item> {
  // The `seq` down to which entries are kept. Null keeps only the newest page.
  const oldestKept = useRef<number | null>(null)
  const wantsOlder = useRef(false)

  async function queryFn(): Promise<Page<Item>> {
    let { entries, next } = await fetchPage(undefined)
    const appendPage = async (cursor: string) => {
      const older = await fetchPage(cursor)
      entries = [...entries, ...older.entries]
      next = older.next
    }
    const needsMore = () => Number(next) > (oldestKept.current ?? Number.POSITIVE_INFINITY) || !isEnough(entries)
    while (next !== null && entries.length < MAX_ENTRIES && needsMore()) await appendPage(next)

    const oldest = oldestKept.current ?? 0
    if (Number(next) < oldest) {
      entries = entries.filter(({ seq }) => seq >= oldest)
      next = String(oldest)
    }
    if (wantsOlder.current && next !== null) {
      wantsOlder.current = false
      await appendPage(next)
      oldestKept.current = Number(next)
    }
    return { entries, next }
  }

  const { data, error, refetch } = useQuery({ queryKey, queryFn })
  const nextCursor = Number(data?.next ?? 0)
  return {
    entries: data?.entries,
    error,
    hasOlder: nextCursor > 0,
    isAtLimit: nextCursor > 0 && (data?.entries.length ?? 0) >= MAX_ENTRIES,
    loadOlder() {
      oldestKept.current ??= nextCursor
      wantsOlder.current = true
      void refetch({ cancelRefetch: false })
    },
    setScrolledAway(isScrolledAway) {
      oldestKept.current = isScrolledAway ? (oldestKept.current ?? nextCursor) : null
    },
  }
}
