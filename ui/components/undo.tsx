import type { CSSProperties, ReactNode } from "react"
import { UNDO_TIME } from "../hooks/use-undoable.js"
import { Button } from "./button.js"

interface Props {
  /** What stands in place of the controls. Null shows the controls. */
  status: ReactNode
  onUndo: (() => void) | null
  children: ReactNode
}

/** Controls that give way to a word on what they have done. The word takes their room, so nothing around it moves. */
export function ControlsOrStatus({ status, onUndo, children }: Props) {
  return (
    <div className="controls-or-status">
      <div className="controls stack" inert={Boolean(status)}>
        {children}
      </div>
      <div className="status row" role="status" style={{ "--undo-time": `${UNDO_TIME}ms` } as CSSProperties}>
        {status && <span className="line-clamp grow">{status}</span>}
        {onUndo && (
          <Button className="undo" data-hotkey="u" data-harmless onClick={onUndo}>
            Undo
          </Button>
        )}
      </div>
    </div>
  )
}
