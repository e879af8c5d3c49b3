import { recall, remember } from "./storage.js"
import { createStore } from "./store.js"

export interface Preferences {
  theme: "system" | "light" | "dark"
  speech: boolean
  notifications: boolean
  keys: boolean
}

const USUAL: Preferences = { theme: "system", speech: false, notifications: false, keys: true }

function stored(): Preferences {
  return { ...USUAL, ...recall("localStorage", "preferences", {}) }
}

export const preferences = createStore(stored())

export function prefer(changes: Partial<Preferences>): void {
  preferences.set({ ...preferences.get(), ...changes })
  remember("localStorage", "preferences", preferences.get())
}

export const isDark = createStore(false)
const system = matchMedia("(prefers-color-scheme: dark)")

function applyTheme(): void {
  const { theme } = preferences.get()
  document.documentElement.dataset.theme = theme
  isDark.set(theme === "system" ? system.matches : theme === "dark")
}

applyTheme()
preferences.subscribe(applyTheme)
system.addEventListener("change", applyTheme)
addEventListener("storage", ({ key }) => key === "preferences" && preferences.set(stored()))
