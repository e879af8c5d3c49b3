import { preferences } from "../lib/preferences.js"
import { go } from "../lib/router.js"
import { VIEWS } from "./views.js"

// Views declare their keys in their markup. J and K move between elements with `data-item`. Any other key works the
// control that has it as `data-key`: the one in the focused item, else one that is in no item.

const FIELDS = "input, textarea, select"

function move(step: 1 | -1): void {
  const items = [...document.querySelectorAll<HTMLElement>("main [data-item]")].filter((item) => item.offsetParent)
  const at = items.indexOf(document.activeElement?.closest("[data-item]") as HTMLElement)
  const start = items[0]?.closest("[data-newest-last]") ? items.at(-1) : items[0]
  const next = at < 0 ? start : items[at + step]
  next?.focus({ preventScroll: true })
  next?.scrollIntoView({ block: "nearest" })
}

function controlFor(key: string): HTMLElement | null {
  const wanted = `[data-key="${CSS.escape(key)}"]`
  const inItem = document.activeElement?.closest("[data-item]")?.querySelector<HTMLElement>(wanted)
  return inItem ?? document.querySelector(`${wanted}:not([data-item] *)`)
}

export function listenForKeys(): void {
  let previous = ""
  addEventListener("keydown", (event) => {
    const { key, repeat } = event
    const target = event.target as HTMLElement
    if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.altKey) return
    if (document.querySelector("dialog[open]")) return
    if (target.matches(FIELDS)) {
      if (key === "Escape") target.closest<HTMLElement>("[data-item], main")?.focus()
      return
    }
    if (!preferences.get().keys) return
    const followsG = previous === "g"
    previous = key
    if (followsG) {
      const view = VIEWS.find((one) => one.key === key)
      return view && go(`/${view.part}`)
    }
    if (key === "j" || key === "k") return move(key === "j" ? 1 : -1)
    if (key === "/" && !controlFor(key)?.offsetParent) {
      event.preventDefault()
      return go("/conversations/search")
    }
    // A key that is held down must not answer one question after another.
    const control = repeat ? null : controlFor(key)
    if (!control) return
    event.preventDefault()
    if (control.matches(FIELDS)) control.focus()
    else control.click()
  })
}
