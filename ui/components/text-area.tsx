import type { ComponentProps, KeyboardEvent, ReactNode } from "react"

/** It grows with its text. Enter submits its form, but on a touch screen, which has no Shift+Enter. */
export function TextBox({ onKeyDown, ...rest }: ComponentProps<"textarea">): ReactNode {
  function onKey(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.nativeEvent.isComposing) return
    onKeyDown?.(event)
    if (event.defaultPrevented || event.key !== "Enter" || event.shiftKey) return
    if (matchMedia("(pointer: coarse)").matches) return
    event.preventDefault()
    event.currentTarget.form?.requestSubmit()
  }
  return <textarea rows={1} dir="auto" onKeyDown={onKey} {...rest} />
}
