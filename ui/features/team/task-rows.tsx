import { describeState } from "../../../src/contract/wording/task.js"
import { counted, oneLine } from "../../../src/core/text.js"
import type { Task } from "../../api/types.js"
import { Link, taskPath } from "../../lib/router.js"

/** Tasks that can be given to another. `count` is how many there are in all. */
export function TaskRows({ tasks, count = tasks.length }: { tasks: Task[]; count?: number }) {
  if (tasks.length === 0) return null
  return (
    <ul className="task-rows divided">
      {tasks.map((task) => (
        <li key={task.id} className="row">
          <Link to={taskPath(task.id)} className="grow">
            <span className="line-clamp">{oneLine(task.title)}</span>{" "}
            <span className="task-number">
              {task.id} · {describeState(task)}
            </span>
          </Link>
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
