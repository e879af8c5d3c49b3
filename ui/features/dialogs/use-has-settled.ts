import { type RefObject, useLayoutEffect, useRef, useState } from "react"
import { flushSync } from "react-dom"
import { SECOND } from "../../../src/core/duration.js"

/**
 * False for a second after the element has appeared or been moved by what is above it, since a tap in that time was
 * meant for whatever was there before.
 */
export function useHasSettled(element: RefObject<HTMLElement | null>): boolean {
  const [hasSettled, setHasSettled] = useState(false)
  const timer = useRef(0)
  useLayoutEffect(() => {
    let top: number | undefined
    const check = () => {
      if (element.current?.offsetTop === top) return
      top = element.current?.offsetTop
      setHasSettled(false)
      clearTimeout(timer.current)
      timer.current = window.setTimeout(() => setHasSettled(true), SECOND)
    }
    // React would otherwise render a moment later, and a tap in between would still count.
    const observer = new MutationObserver(() => flushSync(check))
    observer.observe(document.body, { childList: true, subtree: true, characterData: true })
    check()
    return () => {
      observer.disconnect()
      clearTimeout(timer.current)
    }
  }, [element])
  return hasSettled
}
