import { type FormEvent, useRef } from "react"
import type { Draft } from "./use-draft.js"

/** What was typed after `sent`. If that has itself been edited meanwhile, all of it. */
export function typedAfter(sent: string, text: string): string {
  return text.startsWith(sent) ? text.slice(sent.length).trimStart() : text
}

/**
 * Returns a form's `onSubmit`, which sends a draft's text. What the user types meanwhile stays, and if they send that
 * too, it goes next. `deliver` resolves with whether the hub has the text. `onEmptied` runs when nothing is left.
 */
export function useSendText(
  draft: Pick<Draft<{ text: string }>, "read" | "set">,
  deliver: (text: string) => Promise<boolean>,
  onEmptied?: () => void,
): (event: FormEvent) => Promise<void> {
  // The field's text at each press of Send that is still to be served.
  const queue = useRef<string[]>([])
  return async (event) => {
    event.preventDefault()
    const { text } = draft.read()
    if (!text.trim() || queue.current.push(text) > 1) return
    for (let [next] = queue.current; next !== undefined; [next] = queue.current) {
      const sent = next
      if (!(await deliver(sent))) return void queue.current.splice(0)
      const rest = typedAfter(sent, draft.read().text)
      draft.set({ text: rest })
      if (!rest) onEmptied?.()
      queue.current = queue.current
        .filter((later) => later.startsWith(sent))
        .map((later) => typedAfter(sent, later))
        .filter((later) => later !== "" && rest.startsWith(later))
    }
  }
}
