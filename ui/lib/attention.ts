import { SECOND } from "../../src/core/duration.js"

// Where the user's hand is. A mouse and the keyboard have a place on the page. A finger has none until it lands, so a
// touch counts for a while afterwards.

const LINGER = 10 * SECOND

const listeners = new Set<() => void>()
let isTouch = matchMedia("(pointer: coarse)").matches
/** The elements in which the latest input happened, as they were nested then. Empty once it has lingered. */
let recentPath: EventTarget[] = []
let timer: number | undefined

/** Has the lists look again at whether they are in use. */
export function reviewAttention(): void {
  for (const listener of listeners) listener()
}

function forget(): void {
  recentPath = []
  reviewAttention()
}

function noteInput(event: Event): void {
  if (event instanceof PointerEvent) isTouch = event.pointerType !== "mouse"
  recentPath = event.composedPath()
  clearTimeout(timer)
  timer = window.setTimeout(forget, LINGER)
  reviewAttention()
}

for (const type of ["pointermove", "pointerdown", "touchmove", "keydown"])
  addEventListener(type, noteInput, { capture: true, passive: true })
document.documentElement.addEventListener("pointerleave", () => isTouch || forget())
// While the focus moves, the element that gets it isn't known yet.
addEventListener("focusout", () => setTimeout(reviewAttention))
document.addEventListener("visibilitychange", forget)

export function subscribeToAttention(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

/** Whether a finger may be on its way to any part of the page. */
export function isTouchScreenInView(): boolean {
  return isTouch && !document.hidden
}

export function isPointerOnButtonIn(element: Element | null): boolean {
  return !isTouch && Boolean(element?.querySelector("button:hover"))
}

/** Whether the user has just been at work in the element, or has the pointer or the focus on something there. */
export function isInUse(element: Element | null): boolean {
  if (!element || document.hidden) return false
  const isOccupied = element.querySelector("[data-busy], :focus-visible:not([data-gone], [data-gone] *)") !== null
  return recentPath.includes(element) || isOccupied || isPointerOnButtonIn(element)
}
