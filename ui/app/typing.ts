import { SECOND } from "../../src/core/duration.js"

// Tells typing from shortcuts. Letters reach the page when a field has vanished under the typist, or was never focused.

export const FIELDS = "input, textarea, select"

/** The longest gap between the letters of a word. */
const GAP = SECOND

/** The focus was in a field, and the user hasn't taken it out. */
let isInField = false
let wordEndsAt = 0

export function isTyping(): boolean {
  return isInField || performance.now() < wordEndsAt
}

/** Notes a letter that was no shortcut, so that the rest of its word isn't taken for one. */
export function noteTyping(): void {
  wordEndsAt = performance.now() + GAP
}

function endTyping(): void {
  isInField = false
  wordEndsAt = 0
}

export function watchTyping(): void {
  const isField = ({ target }: Event) => target instanceof Element && target.matches(FIELDS)
  addEventListener("focusin", (event) => {
    isInField ||= isField(event)
  })
  for (const type of ["pointerdown", "popstate"]) addEventListener(type, endTyping, { capture: true })
  addEventListener(
    "keydown",
    (event) => {
      if (event.key === "Escape" || event.key === "Tab") endTyping()
      // Enter sends, and the field may then go.
      else if (isField(event)) isInField = event.key !== "Enter" || event.shiftKey
    },
    { capture: true },
  )
}
