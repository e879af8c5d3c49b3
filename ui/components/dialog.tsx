import { type ReactNode, useEffect, useId, useRef, useState } from "react"
import { createPortal } from "react-dom"
import { SETTLE_TIME_UNDER_TAP } from "../lib/tap-guard.js"
import { Busy } from "./busy.js"
import { IconButton } from "./button.js"

interface Props {
  title: string
  /** A sheet is a side panel as high as the screen, for long content. */
  variant?: "modal" | "sheet"
  onClose(): void
  children: ReactNode
}

/** Open while mounted. Focuses the element with `data-autofocus`, and returns the focus to its opener afterwards. */
export function Dialog({ title, variant = "modal", onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null)
  const headingId = useId()
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null
    dialog.current?.showModal()
    dialog.current?.querySelector<HTMLElement>("[data-autofocus]")?.focus()
    return () => opener?.focus()
  }, [])
  // The second half of a double click on its opener lands outside it, and must not close it.
  const [hasSettled, setHasSettled] = useState(false)
  useEffect(() => {
    const timer = setTimeout(() => setHasSettled(true), SETTLE_TIME_UNDER_TAP)
    return () => clearTimeout(timer)
  }, [])

  const portal = createPortal(
    <dialog
      ref={dialog}
      className={variant}
      aria-labelledby={headingId}
      closedby={hasSettled ? "any" : "closerequest"}
      // React passes on the event of a dialog that was opened from this one.
      onClose={({ target, currentTarget }) => target === currentTarget && onClose()}
    >
      <header className="row">
        <h2 id={headingId} className="grow" tabIndex={-1} data-autofocus={variant === "sheet" || undefined}>
          {title}
        </h2>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </header>
      <div className="dialog-body">{children}</div>
    </dialog>,
    document.body,
  )
  // A row that has opened a dialog must stay until it closes.
  return (
    <>
      <Busy />
      {portal}
    </>
  )
}
