import "./team-summary.css"
import { useRef } from "react"
import type { MemberCard } from "../../../src/contract/page-team.js"
import { useAgents, useOverview } from "../../api/overview.js"
import type { Entry } from "../../api/types.js"
import { Avatar } from "../../components/avatar.js"
import { RelativeTime } from "../../components/time.js"
import { useSteadyList } from "../../hooks/use-steady-list.js"
import { Link, memberPath, threadPath } from "../../lib/router.js"
import { useMarkReadWhenVisible } from "../messages/mark-read.js"
import { MessageBody } from "../messages/message-body.js"
import { Mood } from "./condition.js"
import { CurrentTask, FactLine } from "./facts.js"
import { MemberState } from "./member-state.js"

/** The agents that most need a look, and the latest announcements, beside the pending items. */
export function TeamSummary() {
  const agentCount = useAgents().length
  const { cards, lines } = useOverview()
  const list = useRef<HTMLElement>(null)
  // An agent that is pushed out of the few is still on the team, so its row still leads to it.
  const { rows } = useSteadyList(list, cards, ({ name }) => name)
  return (
    <div className="team-aside">
      <section ref={list} aria-label="The team">
        <h2 className="label">The team</h2>
        {rows.slice(0, cards.length).map(({ key, item }) => (
          <AgentRow key={key} agent={item} />
        ))}
        {cards.length < agentCount && (
          <Link to="/team" className="all-agents small">
            All {agentCount} agents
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

function AgentRow({ agent }: { agent: MemberCard }) {
  return (
    <Link to={memberPath(agent.name)} className="agent-row hoverable">
      <Avatar name={agent.name} />
      <span className="row">
        <span className="name truncate grow">{agent.name}</span>
        <MemberState member={agent} />
      </span>
      <CurrentTask agent={agent} />
      <span className="row facts-then-mood">
        <FactLine agent={agent} />
        {agent.state !== "offline" && <Mood member={agent} />}
      </span>
    </Link>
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
