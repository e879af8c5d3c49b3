import { oneLine } from "../../../src/core/text.js"
import { useHubMutation } from "../../api/queries.js"
import type { Member } from "../../api/types.js"
import { Avatar } from "../../components/avatar.js"
import { Button, IconLink } from "../../components/button.js"
import { ErrorAlert } from "../../components/feedback.js"
import { Icon } from "../../components/icon.js"
import { Markdown } from "../../components/markdown.js"
import { ClockTime, RelativeTime } from "../../components/time.js"
import { directPath, Link, memberPath } from "../../lib/router.js"
import { Energy, Mood } from "./condition.js"
import { MemberState, useAgentActivity } from "./member-state.js"
import { StallNote } from "./stall-note.js"

export function AgentCard({ agent }: { agent: Member }) {
  const { name, role, lastLine, unread, stall } = agent
  return (
    <article className="agent-card card" aria-label={name} data-list-item tabIndex={-1}>
      <header className="row">
        <Avatar name={name} size="large" />
        <div className="grow">
          <div className="row">
            <h2 className="truncate grow">
              <Link to={memberPath(name)} className="name" data-hotkey="o">
                {name}
              </Link>
            </h2>
            <MemberState member={agent} />
          </div>
          <p className="muted small truncate">
            {[oneLine(role ?? "agent"), unread > 0 && `${unread} unread`].filter(Boolean).join(" · ")}
          </p>
        </div>
      </header>
      <StallNote agent={agent} />
      {agent.needs && !stall && (
        <div className="row condition">
          <Mood member={agent} />
          <Energy member={agent} />
        </div>
      )}
      <p className="small line-clamp">
        <AgentActivity agent={agent} />
      </p>
      {lastLine && !stall && (
        <blockquote className="last-line small">
          <Markdown text={lastLine.text} />
          <p className="meta">
            <RelativeTime at={lastLine.at} />
          </p>
        </blockquote>
      )}
      <AgentControls agent={agent} />
    </article>
  )
}

export function AgentActivity({ agent }: { agent: Member }) {
  const { rest, state, lastSeen } = agent
  const activity = useAgentActivity()(agent)
  if (rest?.until)
    return (
      <>
        Back around <ClockTime at={rest.until} /> · {activity}
      </>
    )
  if (activity) return oneLine(activity)
  if (state !== "offline") return <span className="muted">No task in hand</span>
  if (!lastSeen) return <span className="muted">Not seen yet</span>
  return (
    <span className="muted">
      Last seen <RelativeTime at={lastSeen} />
    </span>
  )
}

export function AgentControls({ agent: { name, paused, rest, needs } }: { agent: Member }) {
  const { mutate, error } = useHubMutation()
  return (
    <footer className="agent-controls stack">
      <ErrorAlert error={error} />
      <div className="row">
        <Button onClick={() => mutate(paused ? "resume" : "pause", { name })}>
          <Icon name={paused ? "play" : "pause"} />
          {paused ? "Resume" : "Pause"}
        </Button>
        {needs && (
          <Button onClick={() => mutate("rest", { name, end: rest !== null })}>
            <Icon name="moon" />
            {rest ? "End rest" : "Send to rest"}
          </Button>
        )}
        <IconLink icon="talk" label={`Write to ${name}`} to={directPath(name)} data-hotkey="c" />
      </div>
    </footer>
  )
}
