import type { ReactNode } from "react"
import { SECOND } from "../../../src/core/duration.js"
import { counted, withCommas } from "../../../src/core/text.js"
import { useHub } from "../../api/queries.js"
import { Person } from "../../components/avatar.js"
import { Empty, Missing } from "../../components/feedback.js"
import { Scroller } from "../../components/layout.js"
import { Link } from "../../lib/router.js"

// The hub reads all mail to count these, which is too much for every event.
const COUNT_EVERY = 5 * SECOND

export function Wakes(): ReactNode {
  const { data, error } = useHub("wakes", {}, { meta: { isFixed: true }, refetchInterval: COUNT_EVERY })
  if (!data) return <Missing error={error} />
  const agents = data.agents.toSorted((a, b) => b.given - a.given || b.spared - a.spared)
  const most = Math.max(0, ...agents.map(({ given, spared }) => given + spared))
  const total = (field: "given" | "spared") => agents.reduce((sum, agent) => sum + agent[field], 0)
  if (most === 0) {
    return (
      <Empty icon="pulse" title="Nobody has been woken yet">
        <Link to="/conversations">Write to an agent</Link>, and see here how many turns mail costs it.
      </Empty>
    )
  }
  return (
    <Scroller className="padded">
      <div className="narrow">
        <div className="totals">
          <p className="card">
            <strong>{counted(total("given"), "wake")} given</strong>
            Turns that mail has started or extended
          </p>
          <p className="card">
            <strong>{withCommas(total("spared"))} spared</strong>
            Messages that were sent quietly, and cost no turn
          </p>
        </div>
        <div className="card">
          <table className="wakes">
            <thead>
              <tr>
                <th scope="col">Agent</th>
                <td />
                <th scope="col">
                  <span className="legend" data-wakes="given">
                    Given
                  </span>
                </th>
                <th scope="col">
                  <span className="legend" data-wakes="spared">
                    Spared
                  </span>
                </th>
              </tr>
            </thead>
            <tbody>
              {agents.map(({ name, given, spared }) => (
                <tr key={name}>
                  <th scope="row">
                    <Link to={`/activity?${new URLSearchParams({ member: name })}`} className="name" data-item>
                      <Person name={name} />
                    </Link>
                  </th>
                  <td className="stack">
                    <div>
                      <span data-wakes="given" style={{ width: `${(100 * given) / most}%` }} />
                      <span data-wakes="spared" style={{ width: `${(100 * spared) / most}%` }} />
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
    </Scroller>
  )
}
