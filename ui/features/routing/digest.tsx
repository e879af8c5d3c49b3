import { counted, listed, oneLine, percent } from "../../../src/core/text.js"
import { useHubMutation, useHubQuery } from "../../api/queries.js"
import { MemberLabel } from "../../components/avatar.js"
import { Button } from "../../components/button.js"
import { EmptyState, ErrorAlert, QueryFallback } from "../../components/feedback.js"
import { ScrollArea } from "../../components/layout.js"
import { Link, roomPath } from "../../lib/router.js"

export function Digest() {
  const { data, error } = useHubQuery("digest", {})
  const accept = useHubMutation()
  if (!data) return <QueryFallback error={error} />
  const { lessons, agents, complements, suggestions } = data
  if (lessons === 0) {
    return (
      <EmptyState icon="route" title="The router has learned nothing yet">
        It goes by the agents' profiles. <Link to={roomPath("general")}>Ask in #general</Link>: it learns from who
        answers, and most from your overrides.
      </EmptyState>
    )
  }
  return (
    <ScrollArea className="padded">
      <div className="digest narrow stack">
        <p className="muted">Learned from {counted(lessons, "lesson")}: answers, claims and your overrides.</p>
        {suggestions.length > 0 && <h2 className="label">Suggested for their profiles</h2>}
        <ErrorAlert error={accept.error} />
        {suggestions.map(({ name, subjects }) => (
          <div key={name} className="suggestion card row">
            <p className="grow">
              <strong>{name}</strong> handles {oneLine(listed(subjects))}, which its profile doesn't say.
            </p>
            <Button onClick={() => accept.mutate("acceptSuggestion", { name, subjects })}>Accept</Button>
          </div>
        ))}
        <h2 className="label">Who handles what, and how sure the router is</h2>
        <div className="card divided">
          {agents
            .filter((agent) => agent.lessons > 0 || agent.topics.length > 0)
            .map(({ name, lessons, topics }) => (
              <div key={name} className="topics row">
                <div>
                  <span className="name">
                    <MemberLabel name={name} />
                  </span>
                  <p className="meta">{counted(lessons, "lesson")}</p>
                </div>
                <p className="row wrap">
                  {topics.map(({ topic, confidence }) => (
                    <span key={topic} className="topic">
                      {oneLine(topic)} <span className="numeric">{percent(confidence)}</span>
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
    </ScrollArea>
  )
}
