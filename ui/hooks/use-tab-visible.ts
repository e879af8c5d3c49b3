import { createStore, useStore } from "../lib/store.js"

const visibleStore = createStore(!document.hidden)
document.addEventListener("visibilitychange", () => visibleStore.set(!document.hidden))

export function useTabVisible(): boolean {
  return useStore(visibleStore)
}
