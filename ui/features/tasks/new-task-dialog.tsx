import type { FormEvent } from "react"
import { useHubMutation } from "../../api/queries.js"
import { Button } from "../../components/button.js"
import { Dialog } from "../../components/dialog.js"
import { ErrorAlert } from "../../components/feedback.js"
import { useDraft } from "../../hooks/use-draft.js"
import { DiscardButton } from "./discard-button.js"
import { describeOwner, type Outcome } from "./notice.js"
import { RecipientNotice, useRecipient } from "./owner-field.js"
import { NO_FIELDS, TaskFields } from "./task-fields.js"

export function NewTaskDialog({ onAdded, onClose }: { onAdded(outcome: Outcome): void; onClose(): void }) {
  const { mutate, isPending, error } = useHubMutation()
  const draft = useDraft("new task", NO_FIELDS)
  const { value } = draft
  const recipient = useRecipient({ owner: value.owner, priority: value.priority }, true)

  async function add(event: FormEvent): Promise<void> {
    event.preventDefault()
    if (recipient.isLoading) return
    const given = (text: string) => (text.trim() ? text : undefined)
    const input = { ...value, text: given(value.text), owner: given(value.owner), intent: given(value.intent) }
    const task = await mutate("addTask", input, draft)
    if (!task) return
    // What was typed while the answer was on its way is not in the task, and stays as a draft.
    if (JSON.stringify(draft.read()) === JSON.stringify(value)) draft.clear()
    onAdded({ task, title: task.owner ? `Added. ${describeOwner(task)}` : `Added ${task.id}, with no owner.` })
  }

  return (
    <Dialog title="Add a task" onClose={onClose}>
      <form className="form task-form" onSubmit={add}>
        <TaskFields
          value={value}
          onChange={draft.set}
          noticesFor={(field) => field === "owner" && <RecipientNotice {...recipient} />}
        />
        <ErrorAlert error={error} />
        <div className="dialog-buttons row">
          {(value.title || value.text) && <DiscardButton what="this draft" onDiscard={draft.clear} />}
          <Button type="submit" variant="primary" aria-disabled={isPending || recipient.isLoading}>
            Add
          </Button>
        </div>
      </form>
    </Dialog>
  )
}
