import { useQuery } from "@tanstack/react-query"
import { useRef } from "react"
import type { EarshotError } from "../../src/core/errors.js"

interface Page<Item> {
  entries: Item[]
  next: string | null
}

export interface History<Item> {
  /** Newest first. */
  entries: Item[] | undefined
  error: EarshotError | null
  hasOlder: boolean
  /** There are older ones, but no more are kept up to date at once. */
  isFull: boolean
  loadOlder(): void
  /** While the reader is away from the newest, nothing that is shown may drop off the old end. */
  hold(isHeld: boolean): void
}

const LONGEST = 2000

/**
 * The newest page of a log, and as many older ones as were asked for. Each fetch reads one unbroken run from the
 * newest down, so there is no seam at which an entry could go missing or come twice.
 */
export function useHistory<Item extends { seq: number }>(
  queryKey: unknown[],
  fetchPage: (cursor: string | undefined) => Promise<Page<Item>>,
  isEnough: (entries: Item[]) => boolean = () => true,
): History<Item> {
  // The number of the event down to which entries are kept. Null keeps only the newest page.
  const floor = useRef<number | null>(null)
  const wantsOlder = useRef(false)

  async function queryFn(): Promise<Page<Item>> {
    let { entries, next } = await fetchPage(undefined)
    const readOn = async (cursor: string) => {
      const older = await fetchPage(cursor)
      entries = [...entries, ...older.entries]
      next = older.next
    }
    const isShort = () => Number(next) > (floor.current ?? Number.POSITIVE_INFINITY) || !isEnough(entries)
    while (next !== null && entries.length < LONGEST && isShort()) await readOn(next)

    const lowest = floor.current ?? 0
    if (Number(next) < lowest) {
      entries = entries.filter(({ seq }) => seq >= lowest)
      next = String(lowest)
    }
    if (wantsOlder.current && next !== null) {
      wantsOlder.current = false
      await readOn(next)
      floor.current = Number(next)
    }
    return { entries, next }
  }

  const { data, error, refetch } = useQuery({ queryKey, queryFn })
  const reached = Number(data?.next ?? 0)
  return {
    entries: data?.entries,
    error,
    hasOlder: reached > 0,
    isFull: reached > 0 && (data?.entries.length ?? 0) >= LONGEST,
    loadOlder() {
      floor.current ??= reached
      wantsOlder.current = true
      void refetch({ cancelRefetch: false })
    },
    hold(isHeld) {
      floor.current = isHeld ? (floor.current ?? reached) : null
    },
  }
}
