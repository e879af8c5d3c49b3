import { type ReactNode, useState } from "react"
import type { Priority } from "../../../src/contract/kinds.js"
import { oneLine } from "../../../src/core/text.js"
import { useAction, useHub } from "../../api/queries.js"
import type { Reservation, Task } from "../../api/types.js"
import { Person } from "../../components/avatar.js"
import { Dialog } from "../../components/dialog.js"
import { Missing, Problem } from "../../components/feedback.js"
import { Markdown } from "../../components/markdown.js"
import { Fact, Section } from "../../components/section.js"
import { OwnerSelect, WordSelect } from "../../components/select.js"
import { Relative } from "../../components/time.js"
import { inWords } from "../../lib/format.js"
import { Link, taskPath } from "../../lib/router.js"
import { Data } from "../messages/message-body.js"
import { Outcome } from "./board.js"
import { Ending } from "./task-actions.js"

interface Props {
  id: string
  tasks: Task[]
  reservations: Reservation[]
  onClose(): void
}

export function TaskSheet({ id, tasks, reservations, onClose }: Props): ReactNode {
  const { data: task, error } = useHub("task", { id })
  if (!task)
    return (
      error && (
        <Dialog title="Task" onClose={onClose}>
          <Missing error={error} />
        </Dialog>
      )
    )
  const related = {
    "Comes after": task.after,
    Reviews: task.reviews ? [task.reviews] : [],
    Revises: task.revises ? [task.revises] : [],
    "Comes before": tasks
      .filter(({ after, reviews }) => [...after, reviews].includes(task.id))
      .map((other) => other.id),
  }
  const reserved = reservations.filter((one) => one.task === task.id)
  return (
    <Dialog title={`${task.id} · ${oneLine(task.title)}`} shape="sheet" onClose={onClose}>
      <Facts task={task} />
      {task.blocker && (
        <Section title="Blocker">
          <Markdown text={task.blocker} />
        </Section>
      )}
      {task.text !== task.title && (
        <Section title="Request">
          <Markdown text={task.text} />
        </Section>
      )}
      {(task.result || task.data !== null) && (
        <Section title="Result">
          {task.result && <Markdown text={task.result} />}
          {task.data !== null && <Data value={task.data} />}
        </Section>
      )}
      {Object.entries(related).map(
        ([title, ids]) =>
          ids.length > 0 && (
            <Section key={title} title={title}>
              {ids.map((other) => (
                <TaskLink key={other} id={other} task={tasks.find((one) => one.id === other)} />
              ))}
            </Section>
          ),
      )}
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
              <p className="stamp">
                {from}, <Relative at={at} />
              </p>
              <Markdown text={text} />
            </div>
          ))}
        </Section>
      )}
      {!task.finishedAt && <Ending task={task} />}
    </Dialog>
  )
}

function TaskLink({ id, task }: { id: string; task: Task | undefined }): ReactNode {
  return (
    <Link to={taskPath(id)} className="task-link row">
      <span className="muted">{id}</span>
      <span className="clip grow">{task && oneLine(task.title)}</span>
      {task && <Outcome task={task} />}
    </Link>
  )
}

function Facts({ task }: { task: Task }): ReactNode {
  const { id, owner, priority, finishedAt } = task
  const { run, error } = useAction()
  // Arrow keys go through every name in the list, and each assignment would wake an agent.
  const [picked, setPicked] = useState<string | null>(null)
  const assign = async (to: string) => (await run("editTask", { id, owner: to })) && setPicked(null)
  return (
    <>
      <dl className="facts">
        <Fact name="State">
          <Outcome task={task} />
        </Fact>
        <Fact name="Owner">
          {finishedAt ? (
            owner ? (
              <Person name={owner} />
            ) : (
              "None"
            )
          ) : (
            <OwnerSelect
              aria-label="Owner"
              value={picked ?? owner ?? ""}
              onChange={({ target }) => setPicked(target.value)}
            />
          )}
          {picked !== null && picked !== (owner ?? "") && (
            <button type="button" className="button primary" onClick={() => assign(picked)}>
              Assign
            </button>
          )}
        </Fact>
        <Fact name="Priority">
          {finishedAt ? (
            inWords(priority)
          ) : (
            <WordSelect
              aria-label="Priority"
              value={priority}
              onChange={({ target }) => run("editTask", { id, priority: target.value as Priority })}
            />
          )}
        </Fact>
        <Fact name="Complexity">{inWords(task.complexity)}</Fact>
        {task.intent && <Fact name="Intent">{oneLine(task.intent)}</Fact>}
        <Fact name="Added">
          <span>
            by {task.creator}, <Relative at={task.createdAt} />
          </span>
        </Fact>
        {finishedAt && (
          <Fact name="Finished">
            <Relative at={finishedAt} />
          </Fact>
        )}
      </dl>
      <Problem error={error} />
    </>
  )
}
