import { useState } from "react"

type Area = "localStorage" | "sessionStorage"

// Storage can be full or switched off, and the page works without it.

export function recall<Value>(area: Area, name: string, otherwise: Value): Value {
  try {
    return JSON.parse(window[area].getItem(name) ?? "null") ?? otherwise
  } catch {
    return otherwise
  }
}

export function remember(area: Area, name: string, value: unknown): void {
  try {
    if (value === "") window[area].removeItem(name)
    else window[area].setItem(name, JSON.stringify(value))
  } catch {}
}

/** Text that outlasts a change of view and a reload. A component that changes `name` needs a new key. */
export function useDraft(name: string): [string, (text: string) => void] {
  const [text, setText] = useState(() => recall("sessionStorage", `draft ${name}`, ""))
  return [
    text,
    (typed) => {
      remember("sessionStorage", `draft ${name}`, typed)
      setText(typed)
    },
  ]
}
