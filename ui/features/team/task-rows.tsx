import { useRef } from "react"
import type { TaskBrief } from "../../../src/contract/page-team.js"
import { counted, oneLine } from "../../../src/core/text.js"
import { useSteadyList } from "../../hooks/use-steady-list.js"
import { Link, taskPath } from "../../lib/router.js"
import { ReassignButton } from "../tasks/reassign.js"

const STATE_WORDS: Record<string, string> = { open: "not begun", checking: "being checked" }

/** Tasks that can be given to another. `count` is how many there are in all. */
export function TaskRows({ tasks, count = tasks.length }: { tasks: TaskBrief[]; count?: number }) {
  const list = useRef<HTMLUListElement>(null)
  const { rows } = useSteadyList(list, tasks, ({ id }) => id)
  if (rows.length === 0) return null
  return (
    <ul ref={list} className="task-rows divided" aria-label="Tasks">
      {rows.map(({ key, item: task, isGone }) => (
        <li key={key} className="row" data-gone={isGone || undefined}>
          <Link to={taskPath(task.id)} className="grow">
            <span className="line-clamp">{oneLine(task.title)}</span>{" "}
            <span className="task-number">
              {task.id} · {isGone ? "has moved on" : (STATE_WORDS[task.state] ?? task.state)}
            </span>
          </Link>
          {task.state !== "checking" && !isGone && <ReassignButton task={task} />}
        </li>
      ))}
      {count > tasks.length && (
        <li className="small">
          <Link to="/tasks">{counted(count - tasks.length, "more task")} on the board</Link>
        </li>
      )}
    </ul>
  )
}
