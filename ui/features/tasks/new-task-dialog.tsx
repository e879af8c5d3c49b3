import type { FormEvent, ReactNode } from "react"
import type { Input } from "../../../src/contract/operations.js"
import { oneLine } from "../../../src/core/text.js"
import { useAction } from "../../api/queries.js"
import type { Task } from "../../api/types.js"
import { Dialog } from "../../components/dialog.js"
import { Problem } from "../../components/feedback.js"
import { OwnerSelect, WordSelect } from "../../components/select.js"
import { useDraft } from "../../lib/storage.js"

export function NewTask({ tasks, onClose }: { tasks: Task[]; onClose(): void }): ReactNode {
  const { run, isBusy, error } = useAction()
  const [title, setTitle] = useDraft("task title")
  const [text, setText] = useDraft("task text")
  const unfinished = tasks.filter(({ finishedAt }) => !finishedAt)

  async function add(event: FormEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault()
    const form = new FormData(event.currentTarget)
    const filled = Object.fromEntries([...form].filter(([, value]) => String(value).trim()))
    if (!(await run("addTask", { ...filled, title, after: form.getAll("after") } as Input<"addTask">))) return
    setTitle("")
    setText("")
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
            data-first
            value={title}
            onChange={({ target }) => setTitle(target.value)}
          />
        </label>
        <label>
          Request
          <textarea
            name="text"
            rows={3}
            placeholder="What its owner needs to know"
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        </label>
        <div className="form-row">
          <label htmlFor="owner">
            Owner
            <OwnerSelect id="owner" name="owner" />
          </label>
          <label htmlFor="priority">
            Priority
            <WordSelect id="priority" name="priority" defaultValue="normal" />
          </label>
          <label htmlFor="complexity">
            Complexity
            <WordSelect
              id="complexity"
              name="complexity"
              words={["low", "medium", "high", "critical"]}
              defaultValue="medium"
            />
          </label>
        </div>
        {unfinished.length > 0 && (
          <details>
            <summary>Comes after other tasks</summary>
            <div className="checklist">
              {unfinished.map(({ id, title }) => (
                <label key={id}>
                  <input type="checkbox" name="after" value={id} />
                  <span className="muted">{id}</span>
                  <span className="clip">{oneLine(title)}</span>
                </label>
              ))}
            </div>
          </details>
        )}
        <Problem error={error} />
        <button type="submit" className="button primary" aria-disabled={isBusy}>
          Add
        </button>
      </form>
    </Dialog>
  )
}
