import { SECOND } from "../../src/core/duration.js"

// Where the user's hand is. A mouse and the keyboard have a place on the page. A finger has none until it lands, so a
// touch counts for a while afterwards.

const LINGER = 10 * SECOND
const EVENTS = ["pointerover", "pointerout", "pointermove", "pointerdown", "touchmove", "keydown"]

const listeners = new Set<() => void>()
let isTouch = matchMedia("(pointer: coarse)").matches
/** The elements in which the latest input happened, as they were nested then. Empty once it has lingered. */
let recentPath: EventTarget[] = []
let timer: number | undefined

function notify(): void {
  for (const listener of listeners) listener()
}

function forget(): void {
  recentPath = []
  notify()
}

function noteInput(event: Event): void {
  if (event instanceof PointerEvent) isTouch = event.pointerType !== "mouse"
  if (event.type === "pointerout") return isTouch || (event as PointerEvent).relatedTarget ? undefined : forget()
  // The browser sends this one also when the page has moved under a mouse that lies still.
  if (event.type !== "pointerover") {
    recentPath = event.composedPath()
    clearTimeout(timer)
    timer = window.setTimeout(forget, LINGER)
  }
  notify()
}

for (const type of EVENTS) addEventListener(type, noteInput, { capture: true, passive: true })
// While the focus moves, the element that gets it isn't known yet.
addEventListener("focusout", () => setTimeout(notify))
document.addEventListener("visibilitychange", forget)

export function subscribeToAttention(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

/** Whether a finger may be on its way to any part of the page. */
export function isTouchScreenInView(): boolean {
  return isTouch && !document.hidden
}

export function isPointerOnButtonIn(element: Element): boolean {
  return !isTouch && element.querySelector("button:hover") !== null
}

/** Whether the user has just been at work in the element, or has the pointer or the focus on something there. */
export function isInUse(element: Element | null): boolean {
  if (!element || document.hidden) return false
  const hasFocus = element.querySelector(":focus-visible:not([data-gone])") !== null
  return recentPath.includes(element) || hasFocus || isPointerOnButtonIn(element)
}
