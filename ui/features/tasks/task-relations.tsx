import type { Output } from "../../../src/contract/operations.js"
import type { TaskCard } from "../../../src/contract/task-card.js"
import { withCommas } from "../../../src/core/text.js"
import type { Task } from "../../api/types.js"
import { Section } from "../../components/section.js"
import { Link, taskPath } from "../../lib/router.js"
import { orderPath } from "./order-view.js"
import { TaskLink, TaskStateBadge } from "./task-state.js"

type Relations = Output<"taskRelations">

export function TaskRelations({ task, relations }: { task: Task; relations: Relations }) {
  const { after, before, beforeCount, rounds } = relations
  const isInOrder = task.waitingFor.length > 0 || before.some(({ waitingFor }) => waitingFor.includes(task.id))
  return (
    <>
      {rounds.length > 0 && <Rounds id={task.id} rounds={rounds} />}
      <RelatedTasks title="Comes after" tasks={after} count={after.length} />
      <RelatedTasks title="Comes before" tasks={before} count={beforeCount} />
      {isInOrder && (
        <Link className="text-button" to={orderPath(task.id)}>
          See the order around {task.id}
        </Link>
      )}
    </>
  )
}

function RelatedTasks({ title, tasks, count }: { title: string; tasks: TaskCard[]; count: number }) {
  if (count === 0) return null
  return (
    <Section title={title}>
      {tasks.map((task) => (
        <TaskLink key={task.id} task={task} />
      ))}
      {count > tasks.length && <p className="meta">And {withCommas(count - tasks.length)} more.</p>}
    </Section>
  )
}

function Rounds({ id, rounds }: { id: string; rounds: Relations["rounds"] }) {
  const step = (task: TaskCard, role: string) => (
    <Link
      key={task.id}
      to={taskPath(task.id)}
      className="round-step hoverable"
      aria-current={task.id === id ? "page" : undefined}
    >
      <span className="row">
        <span className="meta">{task.id}</span>
        <span className="truncate grow">
          {role}
          {task.owner && ` by ${task.owner}`}
        </span>
        <TaskStateBadge task={task} />
      </span>
      {task.finishedAt && task.news && <span className="line-clamp small muted">{task.news}</span>}
    </Link>
  )
  return (
    <Section title="Rounds of review">
      <ol className="rounds">
        {rounds.map(({ work, reviews }, index) => (
          <li key={work.id}>
            {step(work, index === 0 ? "Work" : "Revision")}
            {reviews.map((review) => step(review, "Review"))}
          </li>
        ))}
      </ol>
    </Section>
  )
}
