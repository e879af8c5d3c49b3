import { useState } from "react"
import { counted } from "../../../src/core/text.js"
import { useAgents } from "../../api/overview.js"
import { useHubQuery } from "../../api/queries.js"
import type { Pair, Relationship } from "../../api/types.js"
import { Badge } from "../../components/badge.js"
import { Button } from "../../components/button.js"
import { EmptyState, QueryFallback } from "../../components/feedback.js"
import { Select } from "../../components/select.js"
import { humanize } from "../../lib/format.js"
import { Link } from "../../lib/router.js"
import { LEVEL_TONES, RelationshipGraph } from "./relationship-graph.js"

const MEASURES = ["trust", "rapport", "respect", "friction", "familiarity"] as const
const MAX_PAIRS = 12

export function Relationships() {
  const { data, error } = useHubQuery("status", {})
  const agents = useAgents().map(({ name }) => name)
  const [selected, setSelected] = useState("")
  const [showsAll, setShowsAll] = useState(false)
  if (!data) return <QueryFallback error={error} />
  if (data.pairs.length === 0) {
    return (
      <EmptyState icon="team" title="No two agents have worked together yet">
        <Link to="/tasks/new">Give one a task</Link> that takes a colleague, and the pair appears here.
      </EmptyState>
    )
  }
  const names = agents.filter((name) => data.pairs.some(({ members }) => members.includes(name)))
  const pairs = data.pairs.filter(({ members }) => !selected || members.includes(selected))
  return (
    <div className="relationships">
      <figure className="card">
        <RelationshipGraph
          names={names}
          pairs={data.pairs}
          selected={selected}
          onSelect={(name) => setSelected(name === selected ? "" : name)}
        />
        <figcaption className="row wrap small muted">
          {Object.entries(LEVEL_TONES).map(([level, tone]) => (
            <span key={level} className="legend" data-tone={tone}>
              {humanize(level)}
            </span>
          ))}
          <span>Thicker for more messages</span>
        </figcaption>
      </figure>
      <section className="stack" aria-label="Pairs">
        <header className="row">
          <h2 className="label grow">Least healthy first</h2>
          <Select
            aria-label="Whose pairs"
            emptyLabel="Everyone"
            options={names}
            format={String}
            value={selected}
            onChange={setSelected}
          />
        </header>
        <div className="card divided">
          {pairs.slice(0, showsAll ? undefined : MAX_PAIRS).map((pair) => (
            <PairRow key={String(pair.members)} pair={pair} relationships={data.relationships} />
          ))}
        </div>
        {!showsAll && pairs.length > MAX_PAIRS && (
          <Button onClick={() => setShowsAll(true)}>Show all {pairs.length}</Button>
        )}
      </section>
    </div>
  )
}

function PairRow({ pair, relationships }: { pair: Pair; relationships: Relationship[] }) {
  const { members, level, health, interactions } = pair
  const both = relationships.filter(({ from, to }) => members.includes(from) && members.includes(to))
  return (
    <details className="pair">
      <summary className="row" data-list-item>
        <span className="grow truncate">{members.join(" and ")}</span>
        <span className="meta">{counted(interactions, "message")}</span>
        <Badge tone={LEVEL_TONES[level]}>
          {humanize(level)} {health.toFixed(2)}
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
              <th scope="row">{humanize(measure)}</th>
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
