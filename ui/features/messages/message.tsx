import type { ReactNode } from "react"
import { KINDS, type Kind } from "../../../src/contract/kinds.js"
import { listed } from "../../../src/core/text.js"
import { useMember, useOverview } from "../../api/overview.js"
import { useAction } from "../../api/queries.js"
import type { Entry } from "../../api/types.js"
import { Avatar } from "../../components/avatar.js"
import { Badge, PriorityBadge } from "../../components/badge.js"
import { Problem } from "../../components/feedback.js"
import { Icon, IconButton } from "../../components/icon.js"
import { Clock } from "../../components/time.js"
import { Link, roomPath, threadPath } from "../../lib/router.js"
import { Choice } from "../routing/routing-summary.js"
import { Options } from "./answer-options.js"
import { Deliveries } from "./deliveries.js"
import { describeKind } from "./kinds.js"
import { useReadOnSight } from "./mark-read.js"
import { Body } from "./message-body.js"

interface Props {
  entry: Entry
  /** What it replies to is right above it. */
  followsOriginal: boolean
  isInItsRoom: boolean
  isWanted: boolean
  onReply(entry: Entry): void
}

export function Message({ entry, followsOriginal, isInItsRoom, isWanted, onReply }: Props): ReactNode {
  const { id, from, kind, inReplyTo, replyTo, request } = entry
  const { me } = useOverview()
  const { run, error } = useAction()
  const { title, tone } = describeKind(kind)
  const isMineToAnswer = request?.state === "open" && entry.deliveries.some(({ to }) => to === me)
  return (
    <article
      ref={useReadOnSight(entry)}
      className="message"
      aria-label={`${title} from ${from}`}
      aria-current={isWanted || undefined}
      data-item
      data-withdrawn={entry.withdrawn}
      tabIndex={-1}
    >
      <Avatar name={from} />
      <div className="message-main">
        <header className="row wrap">
          <span className="name">{from}</span>
          {!entry.room && (
            <span className="muted">
              to{" "}
              {listed(
                entry.to.map((name) => (name === me ? "you" : name)),
                "and",
                4,
              )}
            </span>
          )}
          {entry.room && !isInItsRoom && (
            <Link to={roomPath(entry.room)} className="muted">
              in #{entry.room}
            </Link>
          )}
          {kind !== "message" && kind !== "response" && <Badge tone={tone}>{title}</Badge>}
          {entry.priority !== KINDS[kind as Kind]?.priority && <PriorityBadge priority={entry.priority} />}
          {entry.withdrawn && <Badge>Withdrawn</Badge>}
          <Stamp entry={entry} />
        </header>
        {inReplyTo && replyTo && !followsOriginal && (
          <Link to={threadPath(replyTo)} className="in-reply-to clip">
            {inReplyTo.from}: {inReplyTo.summary}
          </Link>
        )}
        <Body entry={entry} />
        <Options entry={entry} onChoose={isMineToAnswer ? (text) => run("send", { replyTo: id, text }) : undefined} />
        {entry.routing && <Choice entry={entry} routing={entry.routing} />}
        <Deliveries entry={entry} />
        <Problem error={error} />
      </div>
      <div className="message-actions">
        <IconButton icon="reply" label="Reply" data-key="r" onClick={() => onReply(entry)} />
        <Link
          to={threadPath(id)}
          className="icon-button"
          aria-label="Open the thread"
          title="Open the thread"
          data-key="o"
        >
          <Icon name="thread" />
        </Link>
        {from === me && !entry.withdrawn && (
          <IconButton icon="close" label="Withdraw" onClick={() => run("withdraw", { id })} />
        )}
      </div>
    </article>
  )
}

/** The way in matters where it tells a person's word from a program's, or an agent's from the hub's. */
function Stamp({ entry: { from, via, sentAt } }: { entry: Entry }): ReactNode {
  const sender = useMember(from)
  return (
    <span className="stamp">
      <Clock at={sentAt} />
      {sender?.human && ` · via ${via}`}
      {sender && !sender.human && via === "hub" && " · worded by the hub"}
    </span>
  )
}
