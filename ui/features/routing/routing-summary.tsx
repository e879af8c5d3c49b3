import "./routing.css"
import { type ReactNode, useState } from "react"
import { listed, oneLine } from "../../../src/core/text.js"
import { useAction } from "../../api/queries.js"
import type { Entry, Routing } from "../../api/types.js"
import { Problem } from "../../components/feedback.js"
import { Icon } from "../../components/icon.js"
import { Explanation } from "./routing-dialog.js"

const MOST_OFFERED = 3

function headlineOf({ mode, responders, final }: Routing): string {
  if (responders.length === 0) return final ? "Routed to nobody" : "Choosing"
  const who = mode === "synthesis" ? responders.join(", then ") : listed(responders, "and", 4)
  return final ? `Routed to ${who}` : `Choosing, perhaps ${who}`
}

/** Who was chosen to answer a post and why, with the runners-up one click away. */
export function Choice({ entry: { id, withdrawn, request }, routing }: { entry: Entry; routing: Routing }): ReactNode {
  const { run, error } = useAction()
  const [isExplaining, setIsExplaining] = useState(false)
  const offered = withdrawn ? [] : routing.deferred.slice(0, MOST_OFFERED)
  return (
    <div className="choice" data-settled={request?.state === "answered" || undefined}>
      <Icon name="route" />
      <p>
        <strong>{headlineOf(routing)}:</strong> {oneLine(routing.reason)}.{" "}
        <button type="button" className="text-button" onClick={() => setIsExplaining(true)}>
          Explain
        </button>
      </p>
      {offered.length > 0 && (
        <div className="override row wrap">
          Give it to
          {offered.map((name) => (
            <button
              key={name}
              type="button"
              className="chip"
              aria-label={`Give it to ${name}`}
              onClick={() => run("overrideRoute", { id, to: [name] })}
            >
              <span className="clip">{name}</span>
            </button>
          ))}
        </div>
      )}
      <Problem error={error} />
      {isExplaining && <Explanation id={id} onClose={() => setIsExplaining(false)} />}
    </div>
  )
}
