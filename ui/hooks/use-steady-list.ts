import { type RefObject, useLayoutEffect, useRef, useState, useSyncExternalStore } from "react"
import { isInUse, isTouchScreenInView, subscribeToAttention } from "../lib/attention.js"

export interface Row<Item> {
  key: string
  item: Item
  /** It has left the list, and is here as it last was only to keep its place. Give its element `data-gone`. */
  isGone: boolean
}

export interface SteadyList<Item> {
  rows: Row<Item>[]
  /** How many new items stand at the end, though they belong further up. */
  displaced: number
  /** Puts everything where it belongs, now. */
  tidy(): void
}

interface Options<Item> {
  /** Items that have left the list, and stay nonetheless. They come first once rows may move. */
  pinned?: readonly Item[]
  /** On a touch screen, keep the order also while nobody touches it. The list must then offer `tidy`. */
  waitsForTidy?: boolean
}

/** While the user is at work in `container`, no row moves: what leaves keeps its place, and what arrives goes last. */
export function useSteadyList<Item>(
  container: RefObject<HTMLElement | null>,
  items: readonly Item[],
  keyOf: (item: Item) => string,
  { waitsForTidy = false, pinned = [] }: Options<Item> = {},
): SteadyList<Item> {
  const isHeld = useSyncExternalStore(subscribeToAttention, () => isInUse(container.current))
  const keepsOrder = useSyncExternalStore(subscribeToAttention, () => waitsForTidy && isTouchScreenInView())
  const shown = useRef<Row<Item>[]>([])
  const [, redraw] = useState({})

  const keyed = (item: Item): [string, Item] => [keyOf(item), item]
  const wanted = new Map(items.map(keyed))
  const staying = new Map([...pinned.map(keyed), ...wanted])
  const kept = isHeld ? shown.current : keepsOrder ? shown.current.filter(({ key }) => staying.has(key)) : []
  const all = new Map([...kept.map(({ item }) => keyed(item)), ...staying])
  const rows = [...all].map(([key, item]) => ({ key, item, isGone: !wanted.has(key) }))
  useLayoutEffect(() => {
    shown.current = rows
  })

  return {
    rows,
    displaced: countDisplaced(rows, [...wanted.keys()]),
    tidy() {
      shown.current = []
      redraw({})
    },
  }
}

function countDisplaced(rows: Row<unknown>[], order: string[]): number {
  const ranks = new Map(order.map((key, rank) => [key, rank]))
  let lowest = -1
  return rows.filter(({ key }) => {
    const rank = ranks.get(key) ?? lowest
    lowest = Math.max(lowest, rank)
    return rank < lowest
  }).length
}
