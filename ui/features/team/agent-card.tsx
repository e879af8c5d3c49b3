import type { ReactNode } from "react"
import { oneLine } from "../../../src/core/text.js"
import { useAction } from "../../api/queries.js"
import type { Member } from "../../api/types.js"
import { Avatar } from "../../components/avatar.js"
import { Problem } from "../../components/feedback.js"
import { Icon } from "../../components/icon.js"
import { Markdown } from "../../components/markdown.js"
import { Clock, Relative } from "../../components/time.js"
import { directPath, Link, memberPath } from "../../lib/router.js"
import { Energy, Mood } from "./condition.js"
import { State, useDoing } from "./member-state.js"

export function AgentCard({ agent }: { agent: Member }): ReactNode {
  const { name, role, lastLine, unread } = agent
  return (
    <article className="agent card" aria-label={name} data-item tabIndex={-1}>
      <header className="row">
        <Avatar name={name} size="large" />
        <div className="grow">
          <div className="row">
            <h2 className="clip grow">
              <Link to={memberPath(name)} className="name" data-key="o">
                {name}
              </Link>
            </h2>
            <State member={agent} />
          </div>
          <p className="muted small clip">
            {[oneLine(role ?? "agent"), unread > 0 && `${unread} unread`].filter(Boolean).join(" · ")}
          </p>
        </div>
      </header>
      {agent.needs && (
        <div className="row condition">
          <Mood member={agent} />
          <Energy member={agent} />
        </div>
      )}
      <p className="small clamp">
        <Doing agent={agent} />
      </p>
      {lastLine && (
        <blockquote className="last-line">
          <Markdown text={lastLine.text} />
          <p className="stamp">
            <Relative at={lastLine.at} />
          </p>
        </blockquote>
      )}
      <Controls agent={agent} />
    </article>
  )
}

export function Doing({ agent }: { agent: Member }): ReactNode {
  const { rest, state, lastSeen } = agent
  const doing = useDoing()(agent)
  if (rest?.until)
    return (
      <>
        Back around <Clock at={rest.until} /> · {doing}
      </>
    )
  if (doing) return oneLine(doing)
  if (state !== "offline") return <span className="muted">No task in hand</span>
  return (
    <span className="muted">
      {lastSeen ? (
        <>
          Last seen <Relative at={lastSeen} />
        </>
      ) : (
        "Not seen yet"
      )}
    </span>
  )
}

export function Controls({ agent: { name, paused, rest, needs } }: { agent: Member }): ReactNode {
  const { run, error } = useAction()
  return (
    <footer className="agent-controls">
      <Problem error={error} />
      <div className="row">
        <button type="button" className="button" onClick={() => run(paused ? "resume" : "pause", { name })}>
          <Icon name={paused ? "play" : "pause"} />
          {paused ? "Resume" : "Pause"}
        </button>
        {needs && (
          <button type="button" className="button" onClick={() => run("rest", { name, end: rest !== null })}>
            <Icon name="moon" />
            {rest ? "End rest" : "Send to rest"}
          </button>
        )}
        <Link
          to={directPath(name)}
          className="icon-button"
          aria-label={`Write to ${name}`}
          title={`Write to ${name}`}
          data-key="c"
        >
          <Icon name="talk" />
        </Link>
      </div>
    </footer>
  )
}
