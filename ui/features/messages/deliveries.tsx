import { useOverview } from "../../api/overview.js"
import type { Delivery, Entry } from "../../api/types.js"
import { RelativeTime } from "../../components/time.js"

const MAX_LISTED = 3

function describeDelivery({ state, mode }: Delivery): string {
  if (state === "set_aside") return "set aside"
  if (state === "queued" && mode === "passive") return "not pulled yet"
  return state === "queued" && mode === "quiet" ? "queued quietly" : state
}

function Recipient({ delivery }: { delivery: Delivery }) {
  return (
    <li className="delivery row" data-delivery={delivery.state}>
      {delivery.to} {describeDelivery(delivery)}
    </li>
  )
}

/** A message's delivery state for each recipient, and whether a request is still unanswered. */
export function Deliveries({ entry: { deliveries: all, request, standIns = [] } }: { entry: Entry }) {
  const { me } = useOverview()
  // The user's own delivery says nothing new, since viewing the message marks it as read.
  const deliveries = all.filter(({ to, mode }) => to !== me || mode === "passive")
  const recipientList = (
    <ul className="row wrap" aria-label="Delivery">
      {deliveries.map((delivery) => (
        <Recipient key={delivery.to} delivery={delivery} />
      ))}
    </ul>
  )
  const states = deliveries.map(describeDelivery)
  const tally = [...new Set(states)].map((state) => `${states.filter((other) => other === state).length} ${state}`)
  return (
    <div className="deliveries row wrap">
      {deliveries.length > 0 && deliveries.length <= MAX_LISTED && recipientList}
      {deliveries.length > MAX_LISTED && (
        <details>
          <summary>{tally.join(", ")}</summary>
          {recipientList}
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
          {request.deadline && <RelativeTime at={request.deadline} />}
        </span>
      )}
      {request?.state === "timed_out" && <span className="red">Timed out</span>}
    </div>
  )
}
