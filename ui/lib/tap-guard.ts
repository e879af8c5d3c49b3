// A tap is aimed some time before it lands. If a control appears, moves or changes its label in that time, the tap was
// meant for whatever was there before. So after every change to the page all controls are measured, and those that are
// new where they stand are marked `data-unsettled` for a moment, during which they take no click. One that
// has `data-harmless`, as Undo does, is spared unless it is under the last tap.

/** Longer than a double click, and than it takes to stop a finger that is on its way. */
const SETTLE_TIME = 600
/** For a control that comes to stand where the user has just tapped. People tap again when nothing seems to happen. */
export const SETTLE_TIME_UNDER_TAP = 1500

const CONTROLS = 'button, input[type="checkbox"], input[type="radio"]'
const OVERLAYS = "dialog[open], [data-overlay]"
const SCROLLERS = ".scroll-area, dialog, [data-overlay]"
/** In pixels. A finger still hits a control that has moved no further. */
const TOLERANCE = 8

interface Place {
  /** Null while it is hidden, though it keeps its room. */
  label: string | null
  left: number
  /** From the top of the screen, and from the top of what scrolls. Scrolling changes only one of the two. */
  top: number
  offset: number
}

const places = new WeakMap<Element, Place>()
const timers = new WeakMap<Element, number>()
let overlays: Element[] = []
let frame: number | undefined
let lastTap = { x: 0, y: 0, at: Number.NEGATIVE_INFINITY }

function unsettle(control: Element, time: number): void {
  control.setAttribute("data-unsettled", "")
  clearTimeout(timers.get(control))
  timers.set(
    control,
    window.setTimeout(() => control.removeAttribute("data-unsettled"), time),
  )
}

function isUnsettled(element: Element): boolean {
  return element.closest("[data-unsettled]") !== null
}

function isSamePlace(was: Place, is: Place): boolean {
  const isNear = (side: "left" | "top" | "offset") => Math.abs(was[side] - is[side]) <= TOLERANCE
  return was.label === is.label && isNear("left") && (isNear("top") || isNear("offset"))
}

function measure(): void {
  cancelAnimationFrame(frame ?? 0)
  frame = undefined
  const isUncovered = overlays.some(({ isConnected }) => !isConnected)
  overlays = [...document.querySelectorAll(OVERLAYS)]
  // All are measured before any is marked, since marking one would have the browser work out the styles again.
  const changed = [...document.querySelectorAll(CONTROLS)].flatMap((control) => {
    const box = control.getBoundingClientRect()
    const { left, top, bottom } = box
    const offset = top + (control.closest(SCROLLERS)?.scrollTop ?? 0)
    const label = control.closest("[inert]") ? null : control.textContent
    const [was, is] = [places.get(control), { label, left, top, offset }]
    places.set(control, is)
    const isNewHere = isUncovered || !was || !isSamePlace(was, is)
    return isNewHere && bottom > 0 && top < innerHeight ? { control, box } : []
  })
  for (const { control, box } of changed) {
    if (isUnderLastTap(box)) unsettle(control, SETTLE_TIME_UNDER_TAP)
    else if (!control.hasAttribute("data-harmless")) unsettle(control, SETTLE_TIME)
  }
}

function isUnderLastTap({ left, right, top, bottom }: DOMRect): boolean {
  const { x, y, at } = lastTap
  const isWithin = (from: number, value: number, to: number) => from - TOLERANCE <= value && value <= to + TOLERANCE
  return performance.now() - at < SETTLE_TIME_UNDER_TAP && isWithin(left, x, right) && isWithin(top, y, bottom)
}

function measureBeforePaint(): void {
  frame ??= requestAnimationFrame(measure)
}

export function registerTapGuard(): void {
  const changes = { subtree: true, childList: true, characterData: true, attributeFilter: ["open"] }
  new MutationObserver(measureBeforePaint).observe(document.body, changes)
  for (const type of ["resize", "input"]) addEventListener(type, measureBeforePaint)
  addEventListener(
    "click",
    (event) => {
      if (frame !== undefined) measure()
      // A click by the keyboard has a `detail` of 0, and goes to the focus, wherever that has moved.
      if (event.detail === 0) return
      lastTap = { x: event.clientX, y: event.clientY, at: performance.now() }
      if (!isUnsettled(event.target as Element)) return
      event.preventDefault()
      event.stopPropagation()
    },
    { capture: true },
  )
}
