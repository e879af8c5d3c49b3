import { createRoot } from "react-dom/client"
import { Button } from "../../components/button.js"
import { Dialog } from "../../components/dialog.js"
import { type Outcome, OutcomeNotice } from "./notice.js"

/** The dialog has a root of its own, since a change may remove the card from which it was made. */
export function showOutcome(title: string, outcome: Outcome): void {
  const root = createRoot(document.createElement("div"))
  const close = () => root.unmount()
  root.render(
    <Dialog title={title} onClose={close}>
      <OutcomeNotice outcome={outcome} />
      <div className="dialog-buttons row">
        <Button data-autofocus onClick={close}>
          Done
        </Button>
      </div>
    </Dialog>,
  )
}
