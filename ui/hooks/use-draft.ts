import { useState } from "react"
import { readStorage, writeStorage } from "../lib/storage.js"

/** Text state that survives navigation and reloads. To change `name`, remount the component with a new `key`. */
export function useDraft(name: string): [string, (text: string) => void] {
  const [text, setText] = useState(() => readStorage("sessionStorage", `draft ${name}`, ""))
  function saveDraft(draft: string): void {
    writeStorage("sessionStorage", `draft ${name}`, draft)
    setText(draft)
  }
  return [text, saveDraft]
}
