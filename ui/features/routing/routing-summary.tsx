import "./routing.css"
import { useState } from "react"
import { listed, oneLine } from "../../../src/core/text.js"
import { useActiveMembers } from "../../api/overview.js"
import { useHubMutation } from "../../api/queries.js"
import type { Entry, Routing } from "../../api/types.js"
import { ErrorAlert } from "../../components/feedback.js"
import { Icon } from "../../components/icon.js"
import { ControlsOrStatus } from "../../components/undo.js"
import { useUndoable } from "../../hooks/use-undoable.js"
import { RoutingDialog } from "./routing-dialog.js"

const MAX_ALTERNATIVES = 3

function headline({ mode, responders, final }: Routing): string {
  if (responders.length === 0) return final ? "Routed to nobody" : "Choosing"
  const who = mode === "synthesis" ? responders.join(", then ") : listed(responders, "and", 4)
  return final ? `Routed to ${who}` : `Choosing, perhaps ${who}`
}

/** Who was chosen to answer a post and why, with a button to override it for each runner-up. */
export function RoutingSummary({ entry: { id, withdrawn, request }, routing }: { entry: Entry; routing: Routing }) {
  const { mutate, error } = useHubMutation()
  const [isExplaining, setIsExplaining] = useState(false)
  const { waiting, start, undo } = useUndoable(
    (name: string) => mutate("overrideRoute", { id, to: [name] }),
    withdrawn === true,
  )
  const present = useActiveMembers().map(({ name }) => name)
  const alternatives = withdrawn
    ? []
    : routing.deferred.filter((name) => present.includes(name)).slice(0, MAX_ALTERNATIVES)
  return (
    <div className="routing-summary meta" data-settled={request?.state === "answered" || undefined}>
      <Icon name="route" />
      <p>
        <strong>{headline(routing)}:</strong> {oneLine(routing.reason)}.{" "}
        <button type="button" className="text-button" onClick={() => setIsExplaining(true)}>
          Explain
        </button>
      </p>
      {alternatives.length > 0 && (
        <ControlsOrStatus status={waiting && `Giving it to ${waiting}…`} onUndo={waiting ? undo : null}>
          <div className="override row wrap">
            Give it to
            {alternatives.map((name) => (
              <button
                key={name}
                type="button"
                className="chip"
                aria-label={`Give it to ${name}`}
                onClick={() => start(name)}
              >
                <span className="truncate">{name}</span>
              </button>
            ))}
          </div>
        </ControlsOrStatus>
      )}
      <ErrorAlert error={error} />
      {isExplaining && <RoutingDialog id={id} onClose={() => setIsExplaining(false)} />}
    </div>
  )
}
