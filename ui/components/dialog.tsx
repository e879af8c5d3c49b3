import { type ReactNode, useEffect, useId, useRef } from "react"
import { createPortal } from "react-dom"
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

  return createPortal(
    <dialog ref={dialog} className={variant} aria-labelledby={headingId} closedby="any" onClose={onClose}>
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
}
