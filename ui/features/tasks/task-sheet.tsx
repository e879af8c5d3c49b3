import { useState } from "react"
import { PRIORITIES } from "../../../src/contract/kinds.js"
import { oneLine } from "../../../src/core/text.js"
import { useHubMutation, useHubQuery } from "../../api/queries.js"
import type { Reservation, Task } from "../../api/types.js"
import { MemberLabel } from "../../components/avatar.js"
import { Button } from "../../components/button.js"
import { Dialog } from "../../components/dialog.js"
import { ErrorAlert, QueryFallback } from "../../components/feedback.js"
import { Markdown } from "../../components/markdown.js"
import { Detail, MarkdownSection, Section } from "../../components/section.js"
import { OwnerSelect, Select } from "../../components/select.js"
import { RelativeTime } from "../../components/time.js"
import { humanize } from "../../lib/format.js"
import { Link, taskPath } from "../../lib/router.js"
import { DataDisclosure } from "../messages/message-body.js"
import { TaskStateBadge } from "./board.js"
import { TaskActions } from "./task-actions.js"

interface Props {
  id: string
  tasks: Task[]
  reservations: Reservation[]
  onClose(): void
}

export function TaskSheet({ id, tasks, reservations, onClose }: Props) {
  const { data: task, error } = useHubQuery("task", { id })
  if (!task && !error) return null
  if (!task) {
    return (
      <Dialog title="Task" onClose={onClose}>
        <QueryFallback error={error} />
      </Dialog>
    )
  }
  const related = {
    "Comes after": task.after,
    Reviews: task.reviews ? [task.reviews] : [],
    Revises: task.revises ? [task.revises] : [],
    "Comes before": tasks
      .filter(({ after, reviews }) => [...after, reviews].includes(task.id))
      .map((other) => other.id),
  }
  const reserved = reservations.filter((reservation) => reservation.task === task.id)
  return (
    <Dialog title={`${task.id} · ${oneLine(task.title)}`} variant="sheet" onClose={onClose}>
      <TaskDetails task={task} />
      {task.blocker && <MarkdownSection title="Blocker" text={task.blocker} />}
      {task.text !== task.title && <MarkdownSection title="Request" text={task.text} />}
      {(task.result || task.data !== null) && (
        <Section title="Result">
          {task.result && <Markdown text={task.result} />}
          {task.data !== null && <DataDisclosure value={task.data} />}
        </Section>
      )}
      {Object.entries(related).map(([title, ids]) => (
        <RelatedTasks key={title} title={title} ids={ids} tasks={tasks} />
      ))}
      {reserved.length > 0 && (
        <Section title="Reserved files">
          <p className="row wrap">
            {reserved.map(({ pattern, holder, worktree }) => (
              <code key={`${holder} ${worktree} ${pattern}`}>{oneLine(pattern)}</code>
            ))}
          </p>
        </Section>
      )}
      {task.progress.length > 0 && (
        <Section title="Progress">
          {task.progress.map(({ from, at, text }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: notes are only ever added at the end
            <div key={index}>
              <p className="meta">
                {from}, <RelativeTime at={at} />
              </p>
              <Markdown text={text} />
            </div>
          ))}
        </Section>
      )}
      {!task.finishedAt && <TaskActions task={task} />}
    </Dialog>
  )
}

function RelatedTasks({ title, ids, tasks }: { title: string; ids: string[]; tasks: Task[] }) {
  if (ids.length === 0) return null
  return (
    <Section title={title}>
      {ids.map((id) => {
        const task = tasks.find((candidate) => candidate.id === id)
        return (
          <Link key={id} to={taskPath(id)} className="task-link row hoverable">
            <span className="muted">{id}</span>
            <span className="truncate grow">{task && oneLine(task.title)}</span>
            {task && <TaskStateBadge task={task} />}
          </Link>
        )
      })}
    </Section>
  )
}

function TaskDetails({ task }: { task: Task }) {
  const { id, owner, priority, finishedAt } = task
  const { mutate, error } = useHubMutation()
  // Assigning takes a click, since arrow keys select every name in turn and each assignment would wake an agent.
  const [picked, setPicked] = useState<string | null>(null)
  const assign = async (to: string) => (await mutate("editTask", { id, owner: to })) && setPicked(null)
  const setPriority = (to: Task["priority"]) => mutate("editTask", { id, priority: to })
  return (
    <>
      <dl className="details-list">
        <Detail name="State">
          <TaskStateBadge task={task} />
        </Detail>
        <Detail name="Owner">
          {finishedAt && (owner ? <MemberLabel name={owner} /> : "None")}
          {!finishedAt && <OwnerSelect aria-label="Owner" value={picked ?? owner ?? ""} onChange={setPicked} />}
          {picked !== null && picked !== (owner ?? "") && (
            <Button variant="primary" onClick={() => assign(picked)}>
              Assign
            </Button>
          )}
        </Detail>
        <Detail name="Priority">
          {finishedAt && humanize(priority)}
          {!finishedAt && <Select aria-label="Priority" options={PRIORITIES} value={priority} onChange={setPriority} />}
        </Detail>
        <Detail name="Complexity">{humanize(task.complexity)}</Detail>
        {task.intent && <Detail name="Intent">{oneLine(task.intent)}</Detail>}
        <Detail name="Added">
          <span>
            by {task.creator}, <RelativeTime at={task.createdAt} />
          </span>
        </Detail>
        {finishedAt && (
          <Detail name="Finished">
            <RelativeTime at={finishedAt} />
          </Detail>
        )}
      </dl>
      <ErrorAlert error={error} />
    </>
  )
}
