import { type ReactNode, useState } from "react"
import { priorityRank } from "../../../src/contract/kinds.js"
import { counted, listed, oneLine } from "../../../src/core/text.js"
import type { Reservation, Task } from "../../api/types.js"
import { Person } from "../../components/avatar.js"
import { Badge, PriorityBadge, type Tone } from "../../components/badge.js"
import { Icon } from "../../components/icon.js"
import { inWords } from "../../lib/format.js"
import { Link, taskPath } from "../../lib/router.js"

const COLUMNS: { title: string; states: Task["state"][]; ifEmpty: string }[] = [
  { title: "Open", states: ["open"], ifEmpty: "Nothing is waiting." },
  { title: "Active", states: ["active"], ifEmpty: "Nothing is under way." },
  { title: "Blocked", states: ["blocked"], ifEmpty: "Nothing is blocked." },
  { title: "Finished", states: ["done", "failed", "cancelled"], ifEmpty: "Nothing is finished yet." },
]
const FIRST_FINISHED = 10

const TONES: Record<string, Tone> = {
  active: "blue",
  blocked: "amber",
  done: "green",
  approved: "green",
  needs_iteration: "amber",
  failed: "red",
}

export function Outcome({ task: { verdict, state } }: { task: Task }): ReactNode {
  return <Badge tone={TONES[verdict ?? state]}>{inWords(verdict ?? state)}</Badge>
}

function inOrder(a: Task, b: Task): number {
  if (a.finishedAt && b.finishedAt) return b.finishedAt.localeCompare(a.finishedAt)
  return (
    Math.sign(a.waitingFor.length) - Math.sign(b.waitingFor.length) ||
    priorityRank(a.priority) - priorityRank(b.priority)
  )
}

export function Board({ tasks, reservations }: { tasks: Task[]; reservations: Reservation[] }): ReactNode {
  const [showsAll, setShowsAll] = useState(false)
  return (
    <div className="board">
      {COLUMNS.map(({ title, states, ifEmpty }) => {
        const all = tasks.filter(({ state }) => states.includes(state)).sort(inOrder)
        const shown = showsAll || !states.includes("done") ? all : all.slice(0, FIRST_FINISHED)
        return (
          <section key={title} className="column" aria-label={title}>
            <h2 className="row" data-column={states[0]}>
              {title} <span className="muted">{all.length}</span>
            </h2>
            {shown.map((task) => (
              <TaskCard
                key={task.id}
                task={task}
                reserved={reservations.filter((one) => one.task === task.id).length}
              />
            ))}
            {all.length === 0 && <p className="muted">{ifEmpty}</p>}
            {shown.length < all.length && (
              <button type="button" className="button" onClick={() => setShowsAll(true)}>
                Show {all.length - shown.length} more
              </button>
            )}
          </section>
        )
      })}
    </div>
  )
}

function TaskCard({ task, reserved }: { task: Task; reserved: number }): ReactNode {
  const news = task.blocker ?? task.result ?? task.progress.at(-1)?.text
  return (
    <Link to={taskPath(task.id)} className="task card" data-item>
      <span className="row">
        <span className="stamp grow">{task.id}</span>
        {!task.finishedAt && <PriorityBadge priority={task.priority} />}
        {task.finishedAt && (task.state !== "done" || task.verdict) && <Outcome task={task} />}
      </span>
      <span className="task-title clamp">{oneLine(task.title)}</span>
      {news && <span className={`clamp small ${task.blocker ? "amber" : "muted"}`}>{oneLine(news, 200)}</span>}
      <span className="row wrap small muted">
        <span className="grow">{task.owner ? <Person name={task.owner} /> : "No owner"}</span>
        {task.waitingFor.length > 0 && <span>Waits for {listed(task.waitingFor, "and", 3)}</span>}
        {reserved > 0 && (
          <span className="person">
            <Icon name="lock" />
            {counted(reserved, "path")}
          </span>
        )}
      </span>
    </Link>
  )
}
