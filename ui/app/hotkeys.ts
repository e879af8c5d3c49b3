import { preferencesStore } from "../lib/preferences.js"
import { navigate } from "../lib/router.js"
import { VIEWS } from "./views.js"

// Components declare their hotkeys in markup. J and K move the focus between elements with `data-list-item`. Any other
// key activates the control with that `data-hotkey`: the one inside the focused item, or else one outside all items.

const FIELDS = "input, textarea, select"

function moveFocus(step: 1 | -1): void {
  const items = [...document.querySelectorAll<HTMLElement>("main [data-list-item]")].filter((item) => item.offsetParent)
  const index = items.indexOf(document.activeElement?.closest("[data-list-item]") as HTMLElement)
  const start = items[0]?.closest("[data-newest-last]") ? items.at(-1) : items[0]
  const next = index < 0 ? start : items[index + step]
  next?.focus({ preventScroll: true })
  next?.scrollIntoView({ block: "nearest" })
}

function findControl(key: string): HTMLElement | null {
  const selector = `[data-hotkey="${CSS.escape(key)}"]`
  const inItem = document.activeElement?.closest("[data-list-item]")?.querySelector<HTMLElement>(selector)
  return inItem ?? document.querySelector(`${selector}:not([data-list-item] *)`)
}

export function registerHotkeys(): void {
  let previous = ""
  addEventListener("keydown", (event) => {
    const { key, repeat } = event
    const target = event.target as HTMLElement
    if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.altKey) return
    if (document.querySelector("dialog[open]")) return
    if (target.matches(FIELDS)) {
      if (key === "Escape") target.closest<HTMLElement>("[data-list-item], main")?.focus()
      return
    }
    if (!preferencesStore.get().keys) return
    const followsG = previous === "g"
    previous = key
    if (followsG) {
      const view = VIEWS.find((candidate) => candidate.key === key)
      return view && navigate(`/${view.segment}`)
    }
    if (key === "j" || key === "k") return moveFocus(key === "j" ? 1 : -1)
    if (key === "/" && !findControl(key)?.offsetParent) {
      event.preventDefault()
      return navigate("/conversations/search")
    }
    // Ignore auto-repeat, so that a held key cannot answer one question after another.
    const control = repeat ? null : findControl(key)
    if (!control) return
    event.preventDefault()
    if (control.matches(FIELDS)) control.focus()
    else control.click()
  })
}
