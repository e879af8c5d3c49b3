import { createStore, useStore } from "../lib/store.js"

const isVisible = createStore(!document.hidden)
document.addEventListener("visibilitychange", () => isVisible.set(!document.hidden))

/** Whether this tab is on screen. */
export function useIsVisible(): boolean {
  return useStore(isVisible)
}
