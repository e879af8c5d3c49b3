import { useState } from "react"
import { priorityRank } from "../../../src/contract/kinds.js"
import { counted, listed, oneLine } from "../../../src/core/text.js"
import type { Reservation, Task } from "../../api/types.js"
import { MemberLabel } from "../../components/avatar.js"
import { Badge, PriorityBadge, type Tone } from "../../components/badge.js"
import { Button } from "../../components/button.js"
import { Icon } from "../../components/icon.js"
import { humanize } from "../../lib/format.js"
import { Link, taskPath } from "../../lib/router.js"

const COLUMNS: { title: string; states: Task["state"][]; tone?: Tone; emptyText: string }[] = [
  { title: "Open", states: ["open"], emptyText: "Nothing is waiting." },
  { title: "Active", states: ["active", "checking"], tone: "blue", emptyText: "Nothing is under way." },
  { title: "Blocked", states: ["blocked"], tone: "amber", emptyText: "Nothing is blocked." },
  { title: "Finished", states: ["done", "failed", "cancelled"], tone: "green", emptyText: "Nothing is finished yet." },
]
const MAX_FINISHED = 10

const TONES: Record<string, Tone> = {
  active: "blue",
  checking: "blue",
  blocked: "amber",
  done: "green",
  approved: "green",
  needs_iteration: "amber",
  failed: "red",
}

export function TaskStateBadge({ task: { verdict, state } }: { task: Task }) {
  return <Badge tone={TONES[verdict ?? state]}>{humanize(verdict ?? state)}</Badge>
}

/** Finished tasks sort newest first. Among the others, those that can start come first, and then the more urgent. */
function compareTasks(a: Task, b: Task): number {
  if (a.finishedAt && b.finishedAt) return b.finishedAt.localeCompare(a.finishedAt)
  return (
    Math.sign(a.waitingFor.length) - Math.sign(b.waitingFor.length) ||
    priorityRank(a.priority) - priorityRank(b.priority)
  )
}

export function Board({ tasks, reservations }: { tasks: Task[]; reservations: Reservation[] }) {
  const [showsAll, setShowsAll] = useState(false)
  return (
    <div className="board">
      {COLUMNS.map(({ title, states, tone, emptyText }) => {
        const all = tasks.filter(({ state }) => states.includes(state)).sort(compareTasks)
        const shown = showsAll || !states.includes("done") ? all : all.slice(0, MAX_FINISHED)
        return (
          <section key={title} className="column stack" aria-label={title}>
            <h2 className="row" data-tone={tone}>
              {title} <span className="muted">{all.length}</span>
            </h2>
            {shown.map((task) => (
              <TaskCard key={task.id} task={task} reservations={reservations} />
            ))}
            {all.length === 0 && <p className="muted">{emptyText}</p>}
            {shown.length < all.length && (
              <Button onClick={() => setShowsAll(true)}>Show {all.length - shown.length} more</Button>
            )}
          </section>
        )
      })}
    </div>
  )
}

function TaskCard({ task, reservations }: { task: Task; reservations: Reservation[] }) {
  const reserved = reservations.filter((reservation) => reservation.task === task.id).length
  const hasBadge = task.finishedAt ? task.state !== "done" || task.verdict : task.state === "checking"
  const trouble = task.blocker ?? (task.check?.obstacle && `Can't be checked, since ${task.check.obstacle}.`)
  const latestNote = trouble ?? task.result ?? task.progress.at(-1)?.text
  return (
    <Link to={taskPath(task.id)} className="task-card card" data-list-item>
      <span className="row">
        <span className="meta grow">{task.id}</span>
        {!task.finishedAt && <PriorityBadge priority={task.priority} />}
        {hasBadge && <TaskStateBadge task={task} />}
      </span>
      <span className="task-title line-clamp">{oneLine(task.title)}</span>
      {latestNote && (
        <span className={`line-clamp small ${trouble ? "amber" : "muted"}`}>{oneLine(latestNote, 200)}</span>
      )}
      <span className="row wrap small muted">
        <span className="grow">{task.owner ? <MemberLabel name={task.owner} /> : "No owner"}</span>
        {task.waitingFor.length > 0 && <span>Waits for {listed(task.waitingFor, "and", 3)}</span>}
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
