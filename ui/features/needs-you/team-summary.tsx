import { oneLine } from "../../../src/core/text.js"
import { useAgents, useOverview } from "../../api/overview.js"
import type { Entry } from "../../api/types.js"
import { Avatar } from "../../components/avatar.js"
import { RelativeTime } from "../../components/time.js"
import { Link, memberPath, threadPath } from "../../lib/router.js"
import { useMarkReadWhenVisible } from "../messages/mark-read.js"
import { MessageBody } from "../messages/message-body.js"
import { Energy, Mood } from "../team/condition.js"
import { byAttention, MemberState, useAgentActivity } from "../team/member-state.js"

const MAX_AGENTS = 8

/** The agents' states and their latest announcements, beside the pending items. */
export function TeamSummary() {
  const agents = useAgents()
  const { lines } = useOverview()
  const activityOf = useAgentActivity()
  // A list that is only slightly too long is shown whole.
  const shown = agents.length > MAX_AGENTS + 2 ? agents.toSorted(byAttention).slice(0, MAX_AGENTS) : agents
  return (
    <div className="team-summary">
      <section aria-label="The team">
        <h2 className="label">The team</h2>
        {shown.map((agent) => (
          <Link key={agent.name} to={memberPath(agent.name)} className="team-summary-agent hoverable">
            <Avatar name={agent.name} />
            <span className="row">
              <span className="name truncate">{agent.name}</span>
              <Mood member={agent} />
            </span>
            <Energy member={agent} />
            <span className="row team-summary-activity">
              <MemberState member={agent} />
              <span className="truncate muted">{oneLine(activityOf(agent) ?? "")}</span>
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
            <Announcement key={entry.id} entry={entry} />
          ))}
        </section>
      )}
    </div>
  )
}

function Announcement({ entry }: { entry: Entry }) {
  return (
    <article ref={useMarkReadWhenVisible(entry)} className="announcement">
      <header className="row">
        <span className="name truncate">{entry.from}</span>
        <Link to={threadPath(entry.id)} className="meta">
          <RelativeTime at={entry.sentAt} />
        </Link>
      </header>
      <MessageBody entry={entry} />
    </article>
  )
}
