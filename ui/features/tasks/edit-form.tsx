import type { FormEvent } from "react"
import { listed, printable } from "../../../src/core/text.js"
import { useHubMutation } from "../../api/queries.js"
import type { Task } from "../../api/types.js"
import { Button } from "../../components/button.js"
import { CopyButton } from "../../components/copy.js"
import { ErrorAlert } from "../../components/feedback.js"
import { CodeBlock } from "../../components/markdown.js"
import { DiscardButton } from "./discard-button.js"
import { describeOwner, Notice, type Outcome } from "./notice.js"
import { RecipientNotice, useRecipient } from "./owner-field.js"
import { TaskFields } from "./task-fields.js"
import { type Field, useTaskEdit } from "./use-task-edit.js"

const NAMES: Partial<Record<Field, string>> = { text: "request", after: "order" }

export function EditForm({ task, onDone }: { task: Task; onDone(outcome?: Outcome): void }) {
  const { mutate, isPending, error } = useHubMutation()
  const edit = useTaskEdit(task)
  const { draft, value, changed } = edit
  const { id, owner, state, finishedAt } = task
  // The user's own change may arrive before its answer does.
  const conflicts = isPending ? [] : edit.conflicts
  const isReassigned = changed.includes("owner")
  const recipient = useRecipient({ id, owner: value.owner, priority: value.priority }, isReassigned && !finishedAt)
  const canSave = !finishedAt && conflicts.length === 0

  async function save(event: FormEvent): Promise<void> {
    event.preventDefault()
    if (!canSave || recipient.isLoading) return
    const edited = changed.length > 0 ? await mutate("editTask", edit.input(), draft) : undefined
    if (edited === null) return
    edit.markSaved(edited ?? task)
    onDone(edited && { task: edited, title: isReassigned ? `Saved. ${describeOwner(edited)}` : "Saved." })
  }

  const noticesFor = (...fields: Field[]) => (
    <>
      {fields.includes("owner") && <RecipientNotice {...recipient} />}
      {fields
        .filter((field) => conflicts.includes(field) && !finishedAt)
        .map((field) => (
          <Conflict key={field} field={field} edit={edit} />
        ))}
    </>
  )
  const isAtWork = owner && !isReassigned && (state === "active" || state === "checking")
  return (
    <form className="form task-form" onSubmit={save}>
      <TaskFields id={id} value={value} onChange={edit.set} noticesFor={noticesFor} />
      {isAtWork && (changed.includes("title") || changed.includes("text")) && (
        <Notice>
          {owner} will be told of the change.
          {state === "checking" && changed.includes("text") && " The check ends, and the task is active again."}
        </Notice>
      )}
      {finishedAt && (
        <Notice tone="amber" title={`${id} has ended (${state}), so it can't be edited.`}>
          {changed.length > 0 && <p>What you wrote stays here until you discard it.</p>}
        </Notice>
      )}
      {conflicts.length > 0 && !finishedAt && (
        <p className="small amber">Before you save, decide about the {listed(conflicts.map(nameOf))}.</p>
      )}
      {/* A conflict over a field is shown beside that field. */}
      <ErrorAlert error={error?.message.includes("after you read it") ? null : error} />
      <div className="dialog-buttons row wrap">
        <Button onClick={() => onDone()}>Back</Button>
        {changed.length > 0 && <DiscardButton what="your changes" onDiscard={draft.clear} />}
        {finishedAt ? (
          <CopyButton text={[value.title, value.text].filter(Boolean).join("\n\n")} />
        ) : (
          <Button type="submit" variant="primary" disabled={!canSave} aria-disabled={isPending || recipient.isLoading}>
            Save
          </Button>
        )}
      </div>
    </form>
  )
}

function nameOf(field: Field): string {
  return NAMES[field] ?? field
}

function Conflict({ field, edit }: { field: Field; edit: ReturnType<typeof useTaskEdit> }) {
  const theirs = edit.theirs[field]
  const text = printable(Array.isArray(theirs) ? listed(theirs, "and", 100) : theirs)
  return (
    <Notice tone="amber" title={`The ${nameOf(field)} was changed meanwhile${text ? ", to:" : ", and is empty now."}`}>
      {text && <CodeBlock>{text}</CodeBlock>}
      <div className="row wrap">
        <Button onClick={() => edit.keepMine(field)}>Keep mine</Button>
        <DiscardButton what={`your ${nameOf(field)}`} label="Take theirs" onDiscard={() => edit.takeTheirs(field)} />
      </div>
    </Notice>
  )
}
