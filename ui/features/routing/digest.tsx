import type { ReactNode } from "react"
import { counted, listed, oneLine, percent } from "../../../src/core/text.js"
import { useAction, useHub } from "../../api/queries.js"
import { Person } from "../../components/avatar.js"
import { Empty, Missing, Problem } from "../../components/feedback.js"
import { Scroller } from "../../components/layout.js"
import { Link, roomPath } from "../../lib/router.js"

export function Digest(): ReactNode {
  const { data, error } = useHub("digest", {})
  const accept = useAction()
  if (!data) return <Missing error={error} />
  const { lessons, agents, complements, suggestions } = data
  if (lessons === 0) {
    return (
      <Empty icon="route" title="The router has learned nothing yet">
        It goes by the agents' profiles. <Link to={roomPath("general")}>Ask in #general</Link>: it learns from who
        answers, and most from your overrides.
      </Empty>
    )
  }
  return (
    <Scroller className="padded">
      <div className="digest narrow">
        <p className="muted">Learned from {counted(lessons, "lesson")}: answers, claims and your overrides.</p>
        {suggestions.length > 0 && <h2 className="label">Suggested for their profiles</h2>}
        <Problem error={accept.error} />
        {suggestions.map(({ name, subjects }) => (
          <div key={name} className="suggestion card row">
            <p className="grow">
              <strong>{name}</strong> handles {oneLine(listed(subjects))}, which its profile doesn't say.
            </p>
            <button type="button" className="button" onClick={() => accept.run("acceptSuggestion", { name, subjects })}>
              Accept
            </button>
          </div>
        ))}
        <h2 className="label">Who handles what, and how sure the router is</h2>
        <div className="card rows">
          {agents
            .filter((agent) => agent.lessons > 0 || agent.topics.length > 0)
            .map(({ name, lessons, topics }) => (
              <div key={name} className="topics">
                <div>
                  <span className="name">
                    <Person name={name} />
                  </span>
                  <p className="stamp">{counted(lessons, "lesson")}</p>
                </div>
                <p className="row wrap">
                  {topics.map(({ topic, confidence }) => (
                    <span key={topic} className="topic">
                      {oneLine(topic)} <span className="figure">{percent(confidence)}</span>
                    </span>
                  ))}
                  {topics.length === 0 && <span className="muted">No topic stands out yet.</span>}
                </p>
              </div>
            ))}
        </div>
        {complements.length > 0 && <h2 className="label">Complement each other</h2>}
        {complements.map(({ members, topics }) => (
          <p key={String(members)}>
            <strong>{listed(members)}</strong>
            {topics.length > 0 && `, on ${oneLine(listed(topics))}`}
          </p>
        ))}
      </div>
    </Scroller>
  )
}
