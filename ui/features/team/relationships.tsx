import { type ReactNode, useState } from "react"
import { counted } from "../../../src/core/text.js"
import { useAgents } from "../../api/overview.js"
import { useHub } from "../../api/queries.js"
import type { Pair, Relationship } from "../../api/types.js"
import { Badge } from "../../components/badge.js"
import { Empty, Missing } from "../../components/feedback.js"
import { inWords } from "../../lib/format.js"
import { Link } from "../../lib/router.js"
import { Web } from "./relationship-graph.js"

const MEASURES = ["trust", "rapport", "respect", "friction", "familiarity"] as const
const TONES = { good: "green", fair: undefined, poor: "red" } as const
const FIRST_PAIRS = 12

export function Relationships(): ReactNode {
  const { data, error } = useHub("status", {})
  const agents = useAgents().map(({ name }) => name)
  const [chosen, setChosen] = useState("")
  const [showsAll, setShowsAll] = useState(false)
  if (!data) return <Missing error={error} />
  if (data.pairs.length === 0) {
    return (
      <Empty icon="team" title="No two agents have worked together yet">
        <Link to="/tasks/new">Give one a task</Link> that takes a colleague, and the pair appears here.
      </Empty>
    )
  }
  const names = agents.filter((name) => data.pairs.some(({ members }) => members.includes(name)))
  const pairs = data.pairs.filter(({ members }) => !chosen || members.includes(chosen))
  return (
    <div className="relationships">
      <figure className="card">
        <Web
          names={names}
          pairs={data.pairs}
          chosen={chosen}
          onChoose={(name) => setChosen(name === chosen ? "" : name)}
        />
        <figcaption className="row wrap small muted">
          {Object.keys(TONES).map((level) => (
            <span key={level} className="legend" data-level={level}>
              {inWords(level)}
            </span>
          ))}
          <span>Thicker for more messages</span>
        </figcaption>
      </figure>
      <section className="pairs" aria-label="Pairs">
        <header className="row">
          <h2 className="label grow">Least healthy first</h2>
          <select aria-label="Whose pairs" value={chosen} onChange={({ target }) => setChosen(target.value)}>
            <option value="">Everyone</option>
            {names.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </header>
        <div className="card rows">
          {pairs.slice(0, showsAll ? undefined : FIRST_PAIRS).map((pair) => (
            <PairRow key={String(pair.members)} pair={pair} relationships={data.relationships} />
          ))}
        </div>
        {!showsAll && pairs.length > FIRST_PAIRS && (
          <button type="button" className="button" onClick={() => setShowsAll(true)}>
            Show all {pairs.length}
          </button>
        )}
      </section>
    </div>
  )
}

function PairRow({
  pair: { members, level, health, interactions },
  relationships,
}: {
  pair: Pair
  relationships: Relationship[]
}): ReactNode {
  const both = relationships.filter(({ from, to }) => members.includes(from) && members.includes(to))
  return (
    <details className="pair">
      <summary className="row" data-item>
        <span className="grow clip">{members.join(" and ")}</span>
        <span className="stamp">{counted(interactions, "message")}</span>
        <Badge tone={TONES[level]}>
          {inWords(level)} {health.toFixed(2)}
        </Badge>
      </summary>
      <table>
        <thead>
          <tr>
            <td />
            {both.map(({ from, to }) => (
              <th key={from} scope="col">
                {from}'s view of {to}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {MEASURES.map((measure) => (
            <tr key={measure}>
              <th scope="row">{inWords(measure)}</th>
              {both.map((view) => (
                <td key={view.from}>{view[measure].toFixed(2)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  )
}
