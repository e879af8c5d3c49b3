import { SECOND } from "../../../src/core/duration.js"
import { counted, withCommas } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import { MemberLabel } from "../../components/avatar.js"
import { EmptyState, QueryFallback } from "../../components/feedback.js"
import { ScrollArea } from "../../components/layout.js"
import { humanize } from "../../lib/format.js"
import { activityPath, Link } from "../../lib/router.js"

// The hub scans all mail for these counts, which is too costly to repeat after every event.
const POLL_INTERVAL = 5 * SECOND
const SERIES = ["given", "spared"]

export function WakeStats() {
  const { data, error } = useHubQuery("wakes", {}, { meta: { isLive: false }, refetchInterval: POLL_INTERVAL })
  if (!data) return <QueryFallback error={error} />
  const agents = data.agents.toSorted((a, b) => b.given - a.given || b.spared - a.spared)
  const max = Math.max(0, ...agents.map(({ given, spared }) => given + spared))
  const total = (field: "given" | "spared") => agents.reduce((sum, agent) => sum + agent[field], 0)
  if (max === 0) {
    return (
      <EmptyState icon="pulse" title="Nobody has been woken yet">
        <Link to="/conversations">Write to an agent</Link>, and see here how many turns mail costs it.
      </EmptyState>
    )
  }
  return (
    <ScrollArea className="padded">
      <div className="narrow">
        <div className="totals">
          <p className="card muted small">
            <strong>{counted(total("given"), "wake")} given</strong>
            Turns that mail has started or extended
          </p>
          <p className="card muted small">
            <strong>{withCommas(total("spared"))} spared</strong>
            Messages that were sent quietly, and cost no turn
          </p>
        </div>
        <div className="card">
          <table className="wakes">
            <thead className="meta">
              <tr>
                <th scope="col">Agent</th>
                <td />
                {SERIES.map((series) => (
                  <th key={series} scope="col">
                    <span className="legend" data-wakes={series}>
                      {humanize(series)}
                    </span>
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {agents.map(({ name, given, spared }) => (
                <tr key={name}>
                  <th scope="row">
                    <Link to={activityPath(name)} className="name" data-list-item>
                      <MemberLabel name={name} />
                    </Link>
                  </th>
                  <td className="stacked-bar">
                    <div>
                      <span data-wakes="given" style={{ width: `${(100 * given) / max}%` }} />
                      <span data-wakes="spared" style={{ width: `${(100 * spared) / max}%` }} />
                    </div>
                  </td>
                  <td>{withCommas(given)}</td>
                  <td>{withCommas(spared)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </div>
    </ScrollArea>
  )
}
