import type { ReactNode } from "react"
import { oneLine } from "../../../src/core/text.js"
import { useAgents, useOverview } from "../../api/overview.js"
import type { Entry } from "../../api/types.js"
import { Avatar } from "../../components/avatar.js"
import { Relative } from "../../components/time.js"
import { Link, memberPath, threadPath } from "../../lib/router.js"
import { useReadOnSight } from "../messages/mark-read.js"
import { Body } from "../messages/message-body.js"
import { Energy, Mood } from "../team/condition.js"
import { byAttention, State, useDoing } from "../team/member-state.js"

const MOST_AGENTS = 8

/** How the team is, beside what it needs. */
export function Glance(): ReactNode {
  const agents = useAgents()
  const { lines } = useOverview()
  const doing = useDoing()
  const shown = agents.length > MOST_AGENTS + 2 ? agents.toSorted(byAttention).slice(0, MOST_AGENTS) : agents
  return (
    <div className="glance">
      <section aria-label="The team">
        <h2 className="label">The team</h2>
        {shown.map((agent) => (
          <Link key={agent.name} to={memberPath(agent.name)} className="glance-agent">
            <Avatar name={agent.name} />
            <span className="row">
              <span className="name clip">{agent.name}</span>
              <Mood member={agent} />
            </span>
            <Energy member={agent} />
            <span className="row glance-doing">
              <State member={agent} />
              <span className="clip muted">{oneLine(doing(agent) ?? "")}</span>
            </span>
          </Link>
        ))}
        {shown.length < agents.length && (
          <Link to="/team" className="small">
            All {agents.length} agents
          </Link>
        )}
      </section>
      {lines.length > 0 && (
        <section aria-label="Lately">
          <h2 className="label">Lately</h2>
          {lines.map((entry) => (
            <Line key={entry.id} entry={entry} />
          ))}
        </section>
      )}
    </div>
  )
}

function Line({ entry }: { entry: Entry }): ReactNode {
  return (
    <article ref={useReadOnSight(entry)} className="line">
      <header className="row">
        <span className="name clip">{entry.from}</span>
        <Link to={threadPath(entry.id)} className="stamp">
          <Relative at={entry.sentAt} />
        </Link>
      </header>
      <Body entry={entry} />
    </article>
  )
}
