import type { TaskCard } from "../../../src/contract/task-card.js"
import { oneLine } from "../../../src/core/text.js"
import { Badge, type Tone } from "../../components/badge.js"
import { humanize } from "../../lib/format.js"
import { Link, taskPath } from "../../lib/router.js"

type State = Pick<TaskCard, "state" | "verdict">

const TONES: Record<string, Tone> = {
  active: "blue",
  checking: "blue",
  blocked: "amber",
  done: "green",
  approved: "green",
  needs_iteration: "amber",
  failed: "red",
}

export function toneOf({ verdict, state }: State): Tone | undefined {
  return TONES[verdict ?? state]
}

export function TaskStateBadge({ task }: { task: State }) {
  return <Badge tone={toneOf(task)}>{humanize(task.verdict ?? task.state)}</Badge>
}

export function TaskLink({ task }: { task: TaskCard }) {
  return (
    <Link to={taskPath(task.id)} className="task-link row hoverable">
      <span className="muted">{task.id}</span>
      <span className="truncate grow">{oneLine(task.title)}</span>
      <TaskStateBadge task={task} />
    </Link>
  )
}
