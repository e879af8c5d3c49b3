import { traitsOf } from "../../../src/contract/kinds.js"
import { listed } from "../../../src/core/text.js"
import { useMember, useOverview } from "../../api/overview.js"
import type { Entry } from "../../api/types.js"
import { Avatar } from "../../components/avatar.js"
import { Badge, PriorityBadge } from "../../components/badge.js"
import { IconButton, IconLink } from "../../components/button.js"
import { ClockTime } from "../../components/time.js"
import { Link, messagePath, roomPath, threadPath } from "../../lib/router.js"
import { RoutingSummary } from "../routing/routing-summary.js"
import { Deliveries } from "./deliveries.js"
import { describeKind } from "./kinds.js"
import { useMarkReadWhenVisible } from "./mark-read.js"
import { MessageBody } from "./message-body.js"
import { MessageOptions } from "./message-options.js"
import { RawMessageButton } from "./raw-message.js"
import { WithdrawButton } from "./withdraw-button.js"

interface Props {
  entry: Entry
  /** Leaves out the quote of the original, for when the original is right above. */
  hideQuote?: boolean
  hideRoom?: boolean
  isHighlighted?: boolean
  /** As in a list of search hits. */
  isOutOfContext?: boolean
  onReply(entry: Entry): void
}

export function Message({ entry, hideQuote, hideRoom, isHighlighted, isOutOfContext, onReply }: Props) {
  const { id, from, kind, inReplyTo, replyTo } = entry
  const { me } = useOverview()
  const { label, tone, priority: defaultPriority } = traitsOf(kind)
  const recipients = entry.to.map((name) => (name === me ? "you" : name))
  return (
    <article
      ref={useMarkReadWhenVisible(entry)}
      className="message list-row"
      aria-label={`${describeKind(kind).title} from ${from}`}
      aria-current={isHighlighted || undefined}
      data-list-item
      data-withdrawn={entry.withdrawn}
      tabIndex={-1}
    >
      <Avatar name={from} />
      <div className="message-main">
        <header className="row wrap">
          <span className="name">{from}</span>
          {!entry.room && <span className="muted small">to {listed(recipients, "and", 4)}</span>}
          {entry.room && !hideRoom && (
            <Link to={roomPath(entry.room)} className="muted small">
              in #{entry.room}
            </Link>
          )}
          {label && <Badge tone={tone}>{label}</Badge>}
          {entry.priority !== defaultPriority && <PriorityBadge priority={entry.priority} />}
          {entry.withdrawn && <Badge>Withdrawn</Badge>}
          <Timestamp entry={entry} />
        </header>
        {inReplyTo && replyTo && !hideQuote && (
          <Link to={threadPath(replyTo)} className="in-reply-to meta truncate">
            {inReplyTo.from}: {inReplyTo.summary}
          </Link>
        )}
        <MessageBody entry={entry} />
        {entry.options && <MessageOptions entry={entry} />}
        {entry.routing && <RoutingSummary entry={entry} routing={entry.routing} />}
        <Deliveries entry={entry} />
        {isOutOfContext && (
          <Link to={messagePath(id)} className="text-button" data-hotkey="o">
            Show in its conversation
          </Link>
        )}
      </div>
      <div className="message-actions card">
        <IconButton icon="reply" label="Reply" data-hotkey="r" onClick={() => onReply(entry)} />
        <IconLink icon="thread" label="Open the thread" to={threadPath(id)} data-hotkey="o" />
        <RawMessageButton entry={entry} />
        {from === me && !entry.withdrawn && <WithdrawButton entry={entry} />}
      </div>
    </article>
  )
}

/** Adds `via` where it matters: it tells a human's own words from a script's, and an agent's from the hub's. */
function Timestamp({ entry: { id, from, via, sentAt } }: { entry: Entry }) {
  const sender = useMember(from)
  return (
    <span className="meta">
      <Link to={messagePath(id)} className="meta">
        <ClockTime at={sentAt} />
      </Link>
      {sender?.human && ` · via ${via}`}
      {sender && !sender.human && via === "hub" && " · worded by the hub"}
    </span>
  )
}
