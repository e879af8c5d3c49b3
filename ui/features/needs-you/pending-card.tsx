import { isDialogId } from "../../../src/contract/wording/dialog.js"
import { counted, listed, oneLine } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import type { Entry, PendingItem } from "../../api/types.js"
import { Avatar } from "../../components/avatar.js"
import { Badge, PriorityBadge } from "../../components/badge.js"
import { IconLink } from "../../components/button.js"
import { Command } from "../../components/command.js"
import { QueryFallback } from "../../components/feedback.js"
import type { IconName } from "../../components/icon.js"
import { RelativeTime } from "../../components/time.js"
import { Link, memberPath, taskPath, threadPath } from "../../lib/router.js"
import { PermissionRequest } from "../dialogs/permission-request.js"
import { describeKind } from "../messages/kinds.js"
import { useMarkReadWhenVisible } from "../messages/mark-read.js"
import { MessageBody } from "../messages/message-body.js"
import { RawMessageButton } from "../messages/raw-message.js"
import { StallDetails } from "../team/stall-details.js"
import { CardControls } from "./card-controls.js"
import { cardPath } from "./linked-item.js"
import { useFate } from "./use-fate.js"

interface Props {
  item: PendingItem
  /** The item has left the list. Its card stays to keep its place, or for what is written on it. */
  isGone: boolean
  /** The page's address names this item. */
  isLinked: boolean
}

export function PendingCard({ item, isGone, isLinked }: Props) {
  const { id, kind, from, message, about, members, command } = item
  const who = members?.length ? listed(members, "and", 4) : from
  const shortWho = members && members.length > 2 ? counted(members.length, "agent") : who
  const fate = useFate(item, isGone)
  const deadline = message?.request?.deadline
  const link = detailLink(item)
  // A dialog never changes, so it is fetched again only while it has failed to load.
  const { data: dialog, error } = useHubQuery(
    "dialog",
    { id },
    { enabled: isDialogId(id) && !isGone, staleTime: ({ state }) => (state.data ? "static" : 0) },
  )
  const { title, tone } = describeKind(dialog?.request.kind === "question" ? "request" : kind)
  const name = kind === "stall" ? `${title}: ${who}` : `${title} from ${from}`
  return (
    <article
      ref={useMarkReadWhenVisible(message)}
      className={`${isGone ? "past-card" : "pending-card"} card stack`}
      aria-label={fate ? `${fate.label}: ${name}` : name}
      data-kind={kind}
      data-gone={isGone || undefined}
      data-linked={isLinked || undefined}
      data-list-item
      tabIndex={-1}
    >
      <header className="row">
        <Avatar name={from} size="small" />
        <div className="row wrap grow">
          <span className="name">{shortWho}</span>
          {fate ? <Badge>{fate.label}</Badge> : <Badge tone={tone}>{title}</Badge>}
          {message?.priority === "urgent" && <PriorityBadge priority={message.priority} />}
          {deadline && (
            <span className="deadline meta amber">
              due <RelativeTime at={deadline} />
            </span>
          )}
        </div>
        <Link to={cardPath(item)} className="meta">
          <RelativeTime at={item.since} />
        </Link>
        <span className="card-tools">
          {message && <RawMessageButton entry={message} />}
          {link && <IconLink {...link} data-hotkey="o" />}
        </span>
      </header>
      {message && <MessageBody entry={message} hideRef={about !== null} />}
      {dialog?.request.kind === "permission" && <PermissionRequest folder={dialog.folder} request={dialog.request} />}
      {isDialogId(id) && !dialog && !isGone && <QueryFallback error={error} />}
      {kind === "stall" ? (
        <div inert={isGone}>
          <StallDetails item={item} />
        </div>
      ) : (
        !message && !dialog && (isGone || !isDialogId(id)) && <p>{oneLine(item.summary)}</p>
      )}
      {command && kind !== "stall" && !isDialogId(id) && <Command text={command} />}
      {about && <QuotedMessage entry={about} />}
      <CardControls item={item} dialog={dialog?.request} fate={fate} />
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
