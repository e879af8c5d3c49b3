import { type FormEvent, useState } from "react"
import { oneLine } from "../../../src/core/text.js"
import { useHubMutation } from "../../api/queries.js"
import type { Task } from "../../api/types.js"
import { Button } from "../../components/button.js"
import { Dialog } from "../../components/dialog.js"
import { ErrorAlert } from "../../components/feedback.js"
import { describeOwner, Notice } from "./notice.js"
import { showOutcome } from "./outcome-dialog.js"
import { OwnerField, RecipientNotice, useRecipient } from "./owner-field.js"

type Subject = Pick<Task, "id" | "title" | "owner">

export function ReassignButton({ task }: { task: Subject }) {
  // The dialog stays about the task for which it was opened, even if the button is given another.
  const [opened, setOpened] = useState<Subject | null>(null)
  return (
    <>
      <Button onClick={() => setOpened(task)}>Reassign</Button>
      {opened && <ReassignDialog task={opened.id === task.id ? task : opened} onClose={() => setOpened(null)} />}
    </>
  )
}

function ReassignDialog({ task: { id, title, owner }, onClose }: { task: Subject; onClose(): void }) {
  const { mutate, isPending, error } = useHubMutation()
  const [choice, setChoice] = useState({ from: owner, to: owner ?? "" })
  const isOvertaken = choice.from !== owner && !isPending
  const to = isOvertaken ? (owner ?? "") : choice.to
  const isAnother = to !== (owner ?? "")
  const recipient = useRecipient({ id, owner: to }, isAnother)
  const name = recipient.forecast?.recipient
  const isChange = isAnother && (to === "" || (name !== undefined && name !== owner))

  async function assign(event: FormEvent): Promise<void> {
    event.preventDefault()
    const task = isChange && (await mutate("editTask", { id, owner: to, was: { owner: choice.from } }))
    if (!task) return
    onClose()
    showOutcome(oneLine(title), { task, title: describeOwner(task) })
  }

  return (
    <Dialog title={`Reassign ${id}`} onClose={onClose}>
      <p className="task-title">{oneLine(title)}</p>
      <form className="form task-form" onSubmit={assign}>
        <OwnerField value={to} onChange={(picked) => setChoice({ from: owner, to: picked })} />
        {isOvertaken && (
          <Notice tone="amber" title={`It has changed hands meanwhile. ${describeOwner({ id, owner })}`} />
        )}
        <RecipientNotice {...recipient} />
        {isChange && to === "" && <Notice>{owner} loses it, and any agent may claim it.</Notice>}
        <ErrorAlert error={error} />
        <div className="dialog-buttons row">
          <Button onClick={onClose}>Go back</Button>
          <Button type="submit" variant="primary" disabled={!isChange} aria-disabled={isPending}>
            <span className="truncate">{!isChange ? "Assign" : name ? `Give it to ${name}` : "Take it back"}</span>
          </Button>
        </div>
      </form>
    </Dialog>
  )
}
