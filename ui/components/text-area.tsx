import type { ComponentProps, KeyboardEvent } from "react"

/**
 * Grows with its text. Enter submits the form, except on a touch screen, where there is no Shift+Enter for a new line.
 */
export function TextArea({ onKeyDown, ...rest }: ComponentProps<"textarea">) {
  function handleKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.nativeEvent.isComposing) return
    onKeyDown?.(event)
    if (event.defaultPrevented || event.key !== "Enter" || event.shiftKey) return
    if (matchMedia("(pointer: coarse)").matches) return
    event.preventDefault()
    event.currentTarget.form?.requestSubmit()
  }
  return <textarea rows={1} dir="auto" onKeyDown={handleKeyDown} {...rest} />
}
