import type { BoardColumn } from "../../../src/contract/board-columns.js"
import type { TaskOverlap } from "../../../src/contract/overlap.js"
import type { TaskCard } from "../../../src/contract/task-card.js"
import { counted, listed, oneLine } from "../../../src/core/text.js"
import { MemberLabel } from "../../components/avatar.js"
import { Badge, PriorityBadge } from "../../components/badge.js"
import { Icon } from "../../components/icon.js"
import { Link, taskPath } from "../../lib/router.js"
import { OverlapBadges } from "./overlaps.js"
import { TaskStateBadge } from "./task-state.js"

interface Props {
  task: TaskCard
  /** Set on a card that has left its column, and only keeps its place there. */
  movedTo?: BoardColumn | "elsewhere"
  reserved: number
  overlaps: TaskOverlap[]
}

export function BoardCard({ task, movedTo, reserved, overlaps }: Props) {
  const { id, title, state, owner, verdict, finishedAt, trouble, news, waitingFor } = task
  const hasBadge = finishedAt ? state !== "done" || verdict : state === "checking"
  return (
    <Link to={taskPath(id)} className="task-card card" data-list-item data-gone={movedTo && ""}>
      <span className="row">
        <span className="meta grow">{id}</span>
        {movedTo && <Badge>{movedTo === "elsewhere" ? "Moved" : `Now ${movedTo}`}</Badge>}
        {!movedTo && !finishedAt && <PriorityBadge priority={task.priority} />}
        {!movedTo && hasBadge && <TaskStateBadge task={task} />}
      </span>
      <span className="task-title line-clamp">{oneLine(title)}</span>
      {(trouble ?? news) && (
        <span className={`line-clamp small ${trouble ? "amber" : "muted"}`}>{trouble ?? news}</span>
      )}
      <OverlapBadges overlaps={overlaps} />
      <span className="row wrap small muted">
        <span className="grow">{owner ? <MemberLabel name={owner} /> : "No owner"}</span>
        {waitingFor.length > 0 && <span>Waits for {listed(waitingFor, "and", 3)}</span>}
        {reserved > 0 && (
          <span className="member-label">
            <Icon name="lock" />
            {counted(reserved, "path")}
          </span>
        )}
      </span>
    </Link>
  )
}
