// A tap is aimed some time before it lands. If a control appears, moves or changes its label in that time, the tap was
// meant for whatever was there before. So after every change to the page all controls are measured, and those that are
// new where they stand are marked `data-unsettled` for a moment, during which they take no click.

/** Longer than a double click, and than it takes to stop a finger that is on its way. */
export const SETTLE_TIME = 600

const CONTROLS = 'button, input[type="checkbox"], input[type="radio"]'
const OVERLAYS = "dialog[open], [data-overlay]"
const SCROLLERS = ".scroll-area, dialog, [data-overlay]"
/** In pixels. A finger still hits a control that has moved no further. */
const TOLERANCE = 8

interface Place {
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

export function unsettle(control: Element): void {
  control.setAttribute("data-unsettled", "")
  clearTimeout(timers.get(control))
  timers.set(
    control,
    window.setTimeout(() => control.removeAttribute("data-unsettled"), SETTLE_TIME),
  )
}

export function isUnsettled(element: Element): boolean {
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
  const changed = [...document.querySelectorAll(CONTROLS)].filter((control) => {
    const { left, top, bottom } = control.getBoundingClientRect()
    const offset = top + (control.closest(SCROLLERS)?.scrollTop ?? 0)
    const [was, is] = [places.get(control), { label: control.textContent, left, top, offset }]
    places.set(control, is)
    return bottom > 0 && top < innerHeight && (isUncovered || !was || !isSamePlace(was, is))
  })
  changed.forEach(unsettle)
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
      if (event.detail === 0 || !isUnsettled(event.target as Element)) return
      event.preventDefault()
      event.stopPropagation()
    },
    { capture: true },
  )
}
