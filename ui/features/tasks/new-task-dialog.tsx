import type { FormEvent } from "react"
import { PRIORITIES } from "../../../src/contract/kinds.js"
import type { Input } from "../../../src/contract/operations.js"
import { oneLine } from "../../../src/core/text.js"
import { useHubMutation } from "../../api/queries.js"
import type { Task } from "../../api/types.js"
import { Button } from "../../components/button.js"
import { Dialog } from "../../components/dialog.js"
import { ErrorAlert } from "../../components/feedback.js"
import { OwnerSelect, Select } from "../../components/select.js"
import { useDraft } from "../../hooks/use-draft.js"

const COMPLEXITIES = ["low", "medium", "high", "critical"]

export function NewTaskDialog({ tasks, onClose }: { tasks: Task[]; onClose(): void }) {
  const { mutate, isPending, error } = useHubMutation()
  const draft = useDraft("new task", { title: "", text: "" })
  const { title, text } = draft.value
  const unfinished = tasks.filter(({ finishedAt }) => !finishedAt)

  async function add(event: FormEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault()
    const form = new FormData(event.currentTarget)
    const filled = Object.fromEntries([...form].filter(([, value]) => String(value).trim()))
    if (!(await mutate("addTask", { ...filled, title, after: form.getAll("after") } as Input<"addTask">))) return
    draft.clear()
    onClose()
  }

  return (
    <Dialog title="Add a task" onClose={onClose}>
      <form className="form" onSubmit={add}>
        <label>
          Title
          <input
            required
            maxLength={300}
            autoComplete="off"
            data-autofocus
            value={title}
            onChange={({ target }) => draft.set({ title: target.value })}
          />
        </label>
        <label>
          Request
          <textarea
            name="text"
            rows={3}
            placeholder="What its owner needs to know"
            value={text}
            onChange={({ target }) => draft.set({ text: target.value })}
          />
        </label>
        <div className="form-row">
          <label htmlFor="owner">
            Owner
            <OwnerSelect id="owner" name="owner" />
          </label>
          <label htmlFor="priority">
            Priority
            <Select id="priority" name="priority" options={PRIORITIES} defaultValue="normal" />
          </label>
          <label htmlFor="complexity">
            Complexity
            <Select id="complexity" name="complexity" options={COMPLEXITIES} defaultValue="medium" />
          </label>
        </div>
        {unfinished.length > 0 && (
          <details>
            <summary className="muted small">Comes after other tasks</summary>
            <div className="checklist">
              {unfinished.map(({ id, title }) => (
                <label key={id}>
                  <input type="checkbox" name="after" value={id} />
                  <span className="muted">{id}</span>
                  <span className="truncate">{oneLine(title)}</span>
                </label>
              ))}
            </div>
          </details>
        )}
        <ErrorAlert error={error} />
        <Button type="submit" variant="primary" aria-disabled={isPending}>
          Add
        </Button>
      </form>
    </Dialog>
  )
}
