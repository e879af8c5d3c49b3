import type { MemberCard } from "../../../src/contract/page-team.js"
import { describeStall } from "../../../src/contract/wording/stall.js"
import { oneLine } from "../../../src/core/text.js"
import { Avatar } from "../../components/avatar.js"
import { IconLink } from "../../components/button.js"
import { Markdown } from "../../components/markdown.js"
import { directPath, Link, memberPath } from "../../lib/router.js"
import { AgentControls } from "./agent-controls.js"
import { Energy, Mood } from "./condition.js"
import { CurrentTask, FactLine, RestNote } from "./facts.js"
import { MemberState } from "./member-state.js"

/** All cards have one height, whatever their agents do, so that no change of state moves a button. */
export function AgentCard({ agent, isGone }: { agent: MemberCard; isGone: boolean }) {
  const { name, role, unread, needs, stall } = agent
  return (
    <article className="agent-card card" aria-label={name} data-gone={isGone || undefined} data-list-item tabIndex={-1}>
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
      <div className="agent-facts">
        <CurrentTask agent={agent} />
        <FactLine agent={agent} />
      </div>
      <div className="agent-note" data-has-needs={needs ? "" : undefined}>
        <div className="line-clamp">
          <AgentNote agent={agent} />
        </div>
        {needs && !stall && (
          <div className="row condition">
            <Mood member={agent} />
            <Energy member={agent} />
          </div>
        )}
      </div>
      <AgentControls agent={agent}>
        <IconLink icon="talk" label={`Write to ${name}`} to={directPath(name)} data-hotkey="c" />
      </AgentControls>
    </article>
  )
}

function AgentNote({ agent }: { agent: MemberCard }) {
  const { name, stall, rest, activity, lastLine, profile } = agent
  if (stall) {
    const sentence = oneLine(describeStall(name, { ...stall, until: null }, 0))
    return <span className={stall.cause === "dialog" ? "amber" : "red"}>{sentence}</span>
  }
  if (rest) return <RestNote agent={agent} />
  if (activity) return oneLine(activity)
  return (
    <div className="muted">
      {lastLine ? <Markdown text={oneLine(lastLine.text)} isEscaped /> : oneLine(profile ?? "")}
    </div>
  )
}
