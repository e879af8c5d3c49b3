import type { ReactNode } from "react"
import { listed, oneLine } from "../../../src/core/text.js"
import { type Action, useAction } from "../../api/queries.js"
import type { Entry, Need } from "../../api/types.js"
import { Avatar } from "../../components/avatar.js"
import { Badge, PriorityBadge } from "../../components/badge.js"
import { Problem } from "../../components/feedback.js"
import { Icon, type IconName } from "../../components/icon.js"
import { Relative } from "../../components/time.js"
import { Link, memberPath, taskPath, threadPath } from "../../lib/router.js"
import { Options } from "../messages/answer-options.js"
import { describeKind } from "../messages/kinds.js"
import { useReadOnSight } from "../messages/mark-read.js"
import { Body } from "../messages/message-body.js"
import { Answer } from "./answer-form.js"

export function NeedCard({ need, onAnswer }: { need: Need; onAnswer(card: Element | null): void }): ReactNode {
  const { id, kind, from, message, about } = need
  const card = useReadOnSight(message)
  const plain = useAction()
  const action: Action = {
    ...plain,
    run(name, input) {
      onAnswer(card.current)
      return plain.run(name, input)
    },
  }
  const { title, tone } = describeKind(kind)
  const deadline = message?.request?.deadline
  const whole = wholeOf(need)
  return (
    <article ref={card} className="need card" aria-label={`${title} from ${from}`} data-item tabIndex={-1}>
      <header className="row">
        <Avatar name={from} size="small" />
        <div className="row wrap grow">
          <span className="name">{from}</span>
          <Badge tone={tone}>{title}</Badge>
          {message?.priority === "urgent" && <PriorityBadge priority={message.priority} />}
          {deadline && (
            <span className="stamp amber">
              due <Relative at={deadline} />
            </span>
          )}
        </div>
        <span className="stamp">
          <Relative at={need.since} />
        </span>
        {whole && (
          <Link to={whole.path} className="icon-button" aria-label={whole.title} title={whole.title} data-key="o">
            <Icon name={whole.icon} />
          </Link>
        )}
      </header>
      {message ? <Body entry={message} hidesRef={about !== null} /> : <p>{oneLine(need.summary)}</p>}
      {about && <Quoted entry={about} />}
      {message && <Options entry={message} onChoose={(text) => action.run("send", { replyTo: id, text })} />}
      <Answer need={need} action={action} />
      <Problem error={action.error} />
    </article>
  )
}

function wholeOf({ id, kind, from, message }: Need): { path: string; title: string; icon: IconName } | null {
  if (message) return { path: threadPath(id), title: "Open the thread", icon: "talk" }
  if (kind === "blocked_task") return { path: taskPath(id), title: "Open the task", icon: "board" }
  return kind === "permission" ? { path: memberPath(from), title: "Open the agent", icon: "team" } : null
}

function Quoted({ entry }: { entry: Entry }): ReactNode {
  return (
    <blockquote className="quoted">
      <p className="stamp">
        {entry.from} to {listed(entry.to, "and", 4)}
      </p>
      <Body entry={entry} />
    </blockquote>
  )
}
