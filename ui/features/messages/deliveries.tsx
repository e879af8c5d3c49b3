import type { ReactNode } from "react"
import { useOverview } from "../../api/overview.js"
import type { Delivery, Entry } from "../../api/types.js"
import { Relative } from "../../components/time.js"

const FEW = 3

function stateOf({ state, mode }: Delivery): string {
  if (state === "set_aside") return "set aside"
  if (state === "queued" && mode === "passive") return "not pulled yet"
  return state === "queued" && mode === "quiet" ? "queued quietly" : state
}

function Recipient({ delivery }: { delivery: Delivery }): ReactNode {
  return (
    <li className="delivery" data-delivery={delivery.state}>
      {delivery.to} {stateOf(delivery)}
    </li>
  )
}

/** How far a message has got with each recipient, and whether it is still owed an answer. */
export function Deliveries({ entry: { deliveries: all, request, standIns = [] } }: { entry: Entry }): ReactNode {
  const { me } = useOverview()
  // Whoever looks at it has it.
  const deliveries = all.filter(({ to, mode }) => to !== me || mode === "passive")
  const each = (
    <ul className="row wrap" aria-label="Delivery">
      {deliveries.map((delivery) => (
        <Recipient key={delivery.to} delivery={delivery} />
      ))}
    </ul>
  )
  const states = deliveries.map(stateOf)
  const tally = [...new Set(states)].map((state) => `${states.filter((one) => one === state).length} ${state}`)
  return (
    <div className="deliveries row wrap">
      {deliveries.length > 0 && deliveries.length <= FEW && each}
      {deliveries.length > FEW && (
        <details>
          <summary>{tally.join(", ")}</summary>
          {each}
        </details>
      )}
      {standIns.map((standIn) => (
        <span key={standIn.for}>
          {standIn.name} stands in for {standIn.for}
        </span>
      ))}
      {request?.state === "open" && (
        <span className="amber">
          {request.deadline ? "Answer due " : "Needs an answer"}
          {request.deadline && <Relative at={request.deadline} />}
        </span>
      )}
      {request?.state === "timed_out" && <span className="red">Timed out</span>}
    </div>
  )
}
