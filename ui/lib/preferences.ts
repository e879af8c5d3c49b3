import { readStorage, writeStorage } from "./storage.js"
import { createStore } from "./store.js"

export const THEMES = ["system", "light", "dark"] as const

interface Preferences {
  theme: (typeof THEMES)[number]
  speech: boolean
  notifications: boolean
  /** Whether single-key shortcuts are on. */
  keys: boolean
}

const DEFAULTS: Preferences = { theme: "system", speech: false, notifications: false, keys: true }

function loadPreferences(): Preferences {
  return { ...DEFAULTS, ...readStorage("localStorage", "preferences", {}) }
}

export const preferencesStore = createStore(loadPreferences())

export function updatePreferences(changes: Partial<Preferences>): void {
  preferencesStore.set({ ...preferencesStore.get(), ...changes })
  writeStorage("localStorage", "preferences", preferencesStore.get())
}

export const darkModeStore = createStore(false)
const systemDarkMode = matchMedia("(prefers-color-scheme: dark)")

function applyTheme(): void {
  const { theme } = preferencesStore.get()
  document.documentElement.style.colorScheme = theme === "system" ? "" : theme
  darkModeStore.set(theme === "system" ? systemDarkMode.matches : theme === "dark")
}

applyTheme()
preferencesStore.subscribe(applyTheme)
systemDarkMode.addEventListener("change", applyTheme)
// Follow changes made in other tabs.
addEventListener("storage", ({ key }) => key === "preferences" && preferencesStore.set(loadPreferences()))
