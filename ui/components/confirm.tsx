import { type ComponentProps, type ReactNode, useState } from "react"
import { type HubMutation, useHubMutation } from "../api/queries.js"
import { Button } from "./button.js"
import { Dialog } from "./dialog.js"
import { ErrorAlert } from "./feedback.js"

export interface Confirmation {
  /** A question that names the thing, such as "Cancel t4?". */
  title: string
  consequence: ReactNode
  confirmLabel: string
  /** Primary for what builds, as an approval does. By default the button is red. */
  confirmVariant?: "primary"
  /** The dialog closes unless this resolves with null, as a failed `mutate` does. */
  onConfirm(mutate: HubMutation["mutate"]): Promise<unknown>
}

export function ConfirmDialog({ onClose, ...given }: Confirmation & { onClose(): void }) {
  // What is confirmed is what was asked, even if the page has changed since.
  const [{ title, consequence, confirmLabel, confirmVariant = "danger", onConfirm }] = useState(given)
  const { mutate, isPending, error } = useHubMutation()
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="stack">{consequence}</div>
      <ErrorAlert error={error} />
      <div className="dialog-buttons row">
        <Button data-autofocus onClick={onClose}>
          Go back
        </Button>
        <Button
          variant={confirmVariant}
          aria-disabled={isPending}
          onClick={async () => (await onConfirm(mutate)) !== null && onClose()}
        >
          {confirmLabel}
        </Button>
      </div>
    </Dialog>
  )
}

/** A button for what can't be taken back. It says what will happen, and asks first. */
export function ConfirmButton(props: Confirmation & Omit<ComponentProps<typeof Button>, "title" | "onClick">) {
  const { title, consequence, confirmLabel, confirmVariant, onConfirm, ...button } = props
  const [isOpen, setIsOpen] = useState(false)
  return (
    <>
      <Button onClick={() => setIsOpen(true)} {...button} />
      {isOpen && (
        <ConfirmDialog
          {...{ title, consequence, confirmLabel, confirmVariant, onConfirm }}
          onClose={() => setIsOpen(false)}
        />
      )}
    </>
  )
}
