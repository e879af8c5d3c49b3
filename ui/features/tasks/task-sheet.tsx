import "./task-sheet.css"
import { useState } from "react"
import { oneLine } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import type { Reservation, Task } from "../../api/types.js"
import { RawText, RawTextButton } from "../../components/copy.js"
import { Dialog } from "../../components/dialog.js"
import { QueryFallback } from "../../components/feedback.js"
import { Markdown } from "../../components/markdown.js"
import { MarkdownSection, Section } from "../../components/section.js"
import { RelativeTime } from "../../components/time.js"
import { Link, navigate, taskPath } from "../../lib/router.js"
import { PathList } from "../diff/file-path.js"
import { DataDisclosure } from "../messages/message-body.js"
import { EditForm } from "./edit-form.js"
import { Notice, type Outcome, OutcomeNotice } from "./notice.js"
import { OverlapSection, type Overlaps } from "./overlaps.js"
import { ResultForm } from "./result-form.js"
import { editPath, TaskActions, UnblockButton } from "./task-actions.js"
import { TaskCheck } from "./task-check.js"
import { TaskCode } from "./task-code.js"
import { TaskDetails, TaskTokens } from "./task-details.js"
import { TaskRelations } from "./task-relations.js"
import { useTaskEdit } from "./use-task-edit.js"

interface Marks {
  reservations: Reservation[]
  overlaps: Overlaps
}

interface Props extends Marks {
  id: string
  isEditing: boolean
  onClose(): void
}

export function TaskSheet({ id, isEditing, onClose, ...marks }: Props) {
  const { data: task, error } = useHubQuery("task", { id })
  const [outcome, setOutcome] = useState<Outcome>()
  if (!task && !error) return null
  if (!task) {
    return (
      <Dialog title="Task" onClose={onClose}>
        <QueryFallback error={error} />
      </Dialog>
    )
  }
  const endEdit = (saved?: Outcome) => {
    setOutcome(saved)
    navigate(taskPath(task.id), { replace: true })
  }
  const title = isEditing ? `Edit ${task.id}` : `${task.id} · ${oneLine(task.title)}`
  return (
    <Dialog key={String(isEditing)} title={title} variant="sheet" onClose={onClose}>
      {isEditing && <EditForm task={task} onDone={endEdit} />}
      {!isEditing && outcome && <OutcomeNotice outcome={outcome} onDismiss={() => setOutcome(undefined)} />}
      {!isEditing && <WholeTask task={task} {...marks} />}
    </Dialog>
  )
}

function WholeTask({ task, reservations, overlaps }: Marks & { task: Task }) {
  const { id, title, text, blocker, result, data, code, reviews } = task
  const { data: relations } = useHubQuery("taskRelations", { id })
  const reserved = reservations.filter((reservation) => reservation.task === id).map(({ pattern }) => pattern)
  return (
    <>
      {useTaskEdit(task).changed.length > 0 && (
        <Notice title="You have changes that aren't saved.">
          <Link to={editPath(id)}>Show them</Link>
        </Notice>
      )}
      <TaskDetails task={task} />
      {!task.finishedAt && <TaskActions task={task} />}
      {blocker && (
        <div className="stack">
          <MarkdownSection title="Blocker" text={blocker} />
          <UnblockButton task={task} />
        </div>
      )}
      {text !== title && <MarkdownSection title="Request" text={text} />}
      <ResultForm task={task} />
      {result && <MarkdownSection title="Result" text={result} />}
      {data !== null && <DataDisclosure value={data} />}
      <TaskCheck task={task} />
      <OverlapSection overlaps={overlaps.of(id)} />
      {code && <TaskCode title="Code" id={id} code={code} />}
      {reviews && <ReviewedCode id={reviews} />}
      {relations && <TaskRelations task={task} relations={relations} />}
      {reserved.length > 0 && (
        <Section title="Reserved files">
          <PathList paths={[...new Set(reserved)]} />
        </Section>
      )}
      <TaskTokens id={id} />
      {task.progress.length > 0 && <Progress notes={task.progress} />}
    </>
  )
}

function ReviewedCode({ id }: { id: string }) {
  const code = useHubQuery("task", { id }).data?.code
  return code && <TaskCode title={`Code of ${id}`} id={id} code={code} />
}

function Progress({ notes }: { notes: Task["progress"] }) {
  return (
    <Section title="Progress">
      {notes.map(({ from, at, text }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: notes are only ever added at the end
        <div key={index}>
          <div className="section-heading row">
            <p className="meta">
              {from}, <RelativeTime at={at} />
            </p>
            <RawTextButton>
              <RawText text={text} />
            </RawTextButton>
          </div>
          <Markdown text={text} />
        </div>
      ))}
    </Section>
  )
}
