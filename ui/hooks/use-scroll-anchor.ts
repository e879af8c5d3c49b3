import { type RefObject, useEffect, useRef } from "react"

interface Anchor {
  element: Element
  /** From its top to the end of the list. */
  depth: number
}

/**
 * A list that scrolls from the bottom moves up by whatever is added at its end. This holds what the reader is looking
 * at in place. Call the result at each scroll, with whether they have left the end.
 */
export function usePlaceKeeping(scroller: RefObject<HTMLElement | null>): (isAway: boolean) => void {
  const anchor = useRef<Anchor | null>(null)

  useEffect(() => {
    const observer = new ResizeObserver(() => restore(scroller.current, anchor.current))
    if (scroller.current?.firstElementChild) observer.observe(scroller.current.firstElementChild)
    return () => observer.disconnect()
  }, [scroller])

  return (isAway) => {
    // The list may have grown in this very frame.
    if (isAway) restore(scroller.current, anchor.current)
    anchor.current = isAway && scroller.current ? anchorIn(scroller.current) : null
  }
}

function depthOf(element: Element): number {
  return (element.parentElement?.getBoundingClientRect().bottom ?? 0) - element.getBoundingClientRect().top
}

function anchorIn(scroller: HTMLElement): Anchor | null {
  const { top } = scroller.getBoundingClientRect()
  const element = [...scroller.querySelectorAll("[data-item]")].find((one) => one.getBoundingClientRect().bottom > top)
  return element ? { element, depth: depthOf(element) } : null
}

function restore(scroller: HTMLElement | null, anchor: Anchor | null): void {
  if (!scroller || !anchor?.element.isConnected) return
  const growth = depthOf(anchor.element) - anchor.depth
  if (Math.abs(growth) < 1) return
  anchor.depth += growth
  scroller.scrollTop -= growth
}
