import { traitsOf } from "../../../src/contract/kinds.js"
import { listed } from "../../../src/core/text.js"
import { useMember, useOverview } from "../../api/overview.js"
import { useHubMutation } from "../../api/queries.js"
import type { Entry } from "../../api/types.js"
import { Avatar } from "../../components/avatar.js"
import { Badge, PriorityBadge } from "../../components/badge.js"
import { IconButton, IconLink } from "../../components/button.js"
import { ErrorAlert } from "../../components/feedback.js"
import { ClockTime } from "../../components/time.js"
import { Link, roomPath, threadPath } from "../../lib/router.js"
import { RoutingSummary } from "../routing/routing-summary.js"
import { AnswerOptions } from "./answer-options.js"
import { Deliveries } from "./deliveries.js"
import { describeKind } from "./kinds.js"
import { useMarkReadWhenVisible } from "./mark-read.js"
import { MessageBody } from "./message-body.js"

interface Props {
  entry: Entry
  /** Leaves out the quote of the original, for when the original is right above. */
  hideQuote?: boolean
  hideRoom?: boolean
  isHighlighted?: boolean
  onReply(entry: Entry): void
}

export function Message({ entry, hideQuote, hideRoom, isHighlighted, onReply }: Props) {
  const { id, from, kind, inReplyTo, replyTo, request } = entry
  const { me } = useOverview()
  const { mutate, error } = useHubMutation()
  const { label, tone, priority: defaultPriority } = traitsOf(kind)
  const recipients = entry.to.map((name) => (name === me ? "you" : name))
  const canAnswer = request?.state === "open" && entry.deliveries.some(({ to }) => to === me)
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
        <AnswerOptions
          entry={entry}
          onChoose={canAnswer ? (text) => mutate("send", { replyTo: id, text }) : undefined}
        />
        {entry.routing && <RoutingSummary entry={entry} routing={entry.routing} />}
        <Deliveries entry={entry} />
        <ErrorAlert error={error} />
      </div>
      <div className="message-actions card">
        <IconButton icon="reply" label="Reply" data-hotkey="r" onClick={() => onReply(entry)} />
        <IconLink icon="thread" label="Open the thread" to={threadPath(id)} data-hotkey="o" />
        {from === me && !entry.withdrawn && (
          <IconButton icon="close" label="Withdraw" onClick={() => mutate("withdraw", { id })} />
        )}
      </div>
    </article>
  )
}

/** Adds `via` where it matters: it tells a human's own words from a script's, and an agent's from the hub's. */
function Timestamp({ entry: { from, via, sentAt } }: { entry: Entry }) {
  const sender = useMember(from)
  return (
    <span className="meta">
      <ClockTime at={sentAt} />
      {sender?.human && ` · via ${via}`}
      {sender && !sender.human && via === "hub" && " · worded by the hub"}
    </span>
  )
}
