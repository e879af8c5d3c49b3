import { SECOND } from "../../src/core/duration.js"
import { preferencesStore } from "../lib/preferences.js"
import { navigate } from "../lib/router.js"
import { FIELDS, isTyping, noteTyping, watchTyping } from "./typing.js"
import { VIEWS } from "./views.js"

// Components declare their hotkeys in markup. J and K move the focus between elements with `data-list-item`. Any other
// key activates the control with that `data-hotkey`: the one inside the focused item, or else one outside all items.

const ANSWERS = /^[ax\d]$/
/** A letter this soon after an answering key shows that the key began a word. */
const NEXT_LETTER = 1.5 * SECOND
/** An answering key this soon after J or K is the next letter of a word. */
const TYPING_SPEED = 200

let previous = ""
let movedAt = Number.NEGATIVE_INFINITY
let answeredAt = Number.NEGATIVE_INFINITY

function focusedItem(): HTMLElement | null {
  return document.activeElement?.closest("[data-list-item]") ?? null
}

function moveFocus(step: 1 | -1): void {
  const items = [...document.querySelectorAll<HTMLElement>("main [data-list-item]")].filter((item) => item.offsetParent)
  const index = items.indexOf(focusedItem() as HTMLElement)
  const start = items[0]?.closest("[data-newest-last]") ? items.at(-1) : items[0]
  const next = index < 0 ? start : items[index + step]
  next?.focus({ preventScroll: true })
  next?.scrollIntoView({ block: "nearest" })
  movedAt = performance.now()
}

function findControl(key: string): HTMLElement | null {
  const selector = `[data-hotkey="${CSS.escape(key)}"]:not([inert] *)`
  return focusedItem()?.querySelector(selector) ?? document.querySelector(`${selector}:not([data-list-item] *)`)
}

/** Returns false if the key is no shortcut here. */
function runShortcut({ key, repeat }: KeyboardEvent): boolean {
  const now = performance.now()
  const followsG = previous === "g"
  previous = key
  if (now - answeredAt < NEXT_LETTER && !repeat && !["j", "k", "u", "Escape"].includes(key)) {
    findControl("u")?.click()
    return false
  }
  answeredAt = repeat ? answeredAt : Number.NEGATIVE_INFINITY

  const view = followsG && VIEWS.find((candidate) => candidate.key === key)
  const control = followsG ? null : findControl(key)
  if (view) navigate(`/${view.segment}`)
  else if (followsG) return false
  else if (key === "j" || key === "k") moveFocus(key === "j" ? 1 : -1)
  else if (key === "/" && !control?.offsetParent) navigate("/conversations/search")
  else if (!control) return key === "g"
  else if (control.matches(FIELDS)) control.focus()
  else if (ANSWERS.test(key) && now - movedAt < TYPING_SPEED) return false
  else if (!repeat) {
    if (ANSWERS.test(key)) answeredAt = now
    control.click()
  }
  return true
}

export function registerHotkeys(): void {
  watchTyping()
  addEventListener("keydown", (event) => {
    const { key } = event
    const target = event.target as HTMLElement
    if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.altKey) return
    if (document.querySelector("dialog[open]")) return
    if (target.matches(FIELDS)) {
      if (key === "Escape") target.closest<HTMLElement>("[data-list-item], main")?.focus()
      return
    }
    if (key.length > 1 && key !== "Escape") return
    // A space in the middle of a sentence must not press the button that has the focus.
    if (isTyping()) event.preventDefault()
    if (!isTyping() && preferencesStore.get().keys && runShortcut(event)) event.preventDefault()
    else if (key !== "Escape" && (key !== " " || isTyping())) noteTyping()
  })
}
