import { type RefObject, useEffect, useRef } from "react"

interface Anchor {
  element: Element
  /** The distance from the element's top to the end of the list, in pixels. */
  offset: number
}

/**
 * Scroll anchoring for a list that scrolls from the bottom, whose content moves up whenever an item is appended. Keeps
 * the first visible item in place. Call the result on every scroll, with whether the user has left the end.
 */
export function useScrollAnchor(scroller: RefObject<HTMLElement | null>): (isScrolledAway: boolean) => void {
  const anchor = useRef<Anchor | null>(null)

  useEffect(() => {
    const observer = new ResizeObserver(() => restore(scroller.current, anchor.current))
    if (scroller.current?.firstElementChild) observer.observe(scroller.current.firstElementChild)
    return () => observer.disconnect()
  }, [scroller])

  return (isScrolledAway) => {
    // The list may have grown in this frame, before the observer has fired.
    if (isScrolledAway) restore(scroller.current, anchor.current)
    anchor.current = isScrolledAway && scroller.current ? findAnchor(scroller.current) : null
  }
}

function offsetFromEnd(element: Element): number {
  return (element.parentElement?.getBoundingClientRect().bottom ?? 0) - element.getBoundingClientRect().top
}

function findAnchor(scroller: HTMLElement): Anchor | null {
  const { top } = scroller.getBoundingClientRect()
  const element = [...scroller.querySelectorAll("[data-list-item]")].find(
    (item) => item.getBoundingClientRect().bottom > top,
  )
  return element ? { element, offset: offsetFromEnd(element) } : null
}

function restore(scroller: HTMLElement | null, anchor: Anchor | null): void {
  if (!scroller || !anchor?.element.isConnected) return
  const growth = offsetFromEnd(anchor.element) - anchor.offset
  if (Math.abs(growth) < 1) return
  anchor.offset += growth
  scroller.scrollTop -= growth
}
