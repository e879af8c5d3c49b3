import { type ReactNode, useEffect, useId, useRef } from "react"
import { createPortal } from "react-dom"
import { IconButton } from "./icon.js"

interface Props {
  title: string
  /** A sheet is as high as the screen, for something long. */
  shape?: "box" | "sheet"
  onClose(): void
  children: ReactNode
}

export function Dialog({ title, shape = "box", onClose, children }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null)
  const heading = useId()
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null
    dialog.current?.showModal()
    dialog.current?.querySelector<HTMLElement>("[data-first]")?.focus()
    return () => opener?.focus()
  }, [])

  return createPortal(
    <dialog ref={dialog} className={shape} aria-labelledby={heading} closedby="any" onClose={onClose}>
      <header className="row">
        <h2 id={heading} className="grow" tabIndex={-1} data-first={shape === "sheet" || undefined}>
          {title}
        </h2>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </header>
      <div className="dialog-body">{children}</div>
    </dialog>,
    document.body,
  )
}
