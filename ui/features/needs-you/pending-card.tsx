import { isDialogId } from "../../../src/contract/wording/dialog.js"
import { listed, oneLine } from "../../../src/core/text.js"
import { type HubMutation, useHubMutation } from "../../api/queries.js"
import type { Entry, PendingItem } from "../../api/types.js"
import { Avatar } from "../../components/avatar.js"
import { Badge, PriorityBadge } from "../../components/badge.js"
import { IconLink } from "../../components/button.js"
import { Command } from "../../components/command.js"
import { ErrorAlert } from "../../components/feedback.js"
import type { IconName } from "../../components/icon.js"
import { RelativeTime } from "../../components/time.js"
import { memberPath, taskPath, threadPath } from "../../lib/router.js"
import { DialogAnswer } from "../dialogs/dialog-answer.js"
import { AnswerOptions } from "../messages/answer-options.js"
import { describeKind } from "../messages/kinds.js"
import { useMarkReadWhenVisible } from "../messages/mark-read.js"
import { MessageBody } from "../messages/message-body.js"
import { AnswerForm } from "./answer-form.js"

interface PendingCardProps {
  item: PendingItem
  /** The page's address names this item. */
  isLinked: boolean
  onAnswer(card: Element | null): void
}

export function PendingCard({ item, isLinked, onAnswer }: PendingCardProps) {
  const { id, kind, from, message, about, members, command } = item
  const who = members?.length ? listed(members, "and", 4) : from
  const card = useMarkReadWhenVisible(message)
  const base = useHubMutation()
  const mutation: HubMutation = {
    ...base,
    mutate(name, input) {
      onAnswer(card.current)
      return base.mutate(name, input)
    },
  }
  const { title, tone } = describeKind(kind)
  const deadline = message?.request?.deadline
  const isDialog = isDialogId(id)
  const link = detailLink(item)
  return (
    <article
      ref={card}
      className="pending-card card stack"
      aria-label={kind === "stall" ? `${title}: ${who}` : `${title} from ${from}`}
      data-kind={kind}
      data-linked={isLinked || undefined}
      data-list-item
      tabIndex={-1}
    >
      <header className="row">
        <Avatar name={from} size="small" />
        <div className="row wrap grow">
          <span className="name">{who}</span>
          <Badge tone={tone}>{title}</Badge>
          {message?.priority === "urgent" && <PriorityBadge priority={message.priority} />}
          {deadline && (
            <span className="meta amber">
              due <RelativeTime at={deadline} />
            </span>
          )}
        </div>
        <span className="meta">
          <RelativeTime at={item.since} />
        </span>
        {link && <IconLink {...link} data-hotkey="o" />}
      </header>
      {message && <MessageBody entry={message} hideRef={about !== null} />}
      {isDialog && <DialogAnswer id={id} mutation={mutation} />}
      {!message && !isDialog && <p>{oneLine(item.summary)}</p>}
      {command && !isDialog && <Command text={command} />}
      {about && <QuotedMessage entry={about} />}
      {message && <AnswerOptions entry={message} onChoose={(text) => mutation.mutate("send", { replyTo: id, text })} />}
      <AnswerForm item={item} mutation={mutation} />
      <ErrorAlert error={mutation.error} />
    </article>
  )
}

function detailLink({
  id,
  kind,
  from,
  message,
  members = [],
}: PendingItem): { to: string; label: string; icon: IconName } | null {
  if (message) return { to: threadPath(id), label: "Open the thread", icon: "talk" }
  if (members.length > 1) return { to: "/team?state=stalled", label: "Open the agents", icon: "team" }
  if (members.length > 0) return { to: memberPath(from), label: "Open the agent", icon: "team" }
  if (kind === "blocked_task" || kind === "stall") return { to: taskPath(id), label: "Open the task", icon: "board" }
  return kind === "permission" ? { to: memberPath(from), label: "Open the agent", icon: "team" } : null
}

function QuotedMessage({ entry }: { entry: Entry }) {
  return (
    <blockquote className="quoted">
      <p className="meta">
        {entry.from} to {listed(entry.to, "and", 4)}
      </p>
      <MessageBody entry={entry} />
    </blockquote>
  )
}
