import { useEffect } from "react"
import { useOverview } from "../../api/overview.js"
import type { Task } from "../../api/types.js"
import { ConfirmButton } from "../../components/confirm.js"
import { CopyButton } from "../../components/copy.js"
import { useDraft } from "../../hooks/use-draft.js"
import { DiscardButton } from "./discard-button.js"
import { describeOwner, Notice } from "./notice.js"

interface Ending {
  label: string
  title: string
  consequence: string
  verdict?: NonNullable<Task["verdict"]>
}

function endingsOf({ id, reviews }: Task): Ending[] {
  if (!reviews) return [{ label: "Finish", title: `Finish ${id}?`, consequence: "The tasks after it can then start." }]
  return [
    {
      label: "Needs iteration",
      title: `Send ${reviews} back?`,
      consequence: "Its author gets your words as a revision, unless this is the third round.",
      verdict: "needs_iteration",
    },
    {
      label: "Approve",
      title: `Approve ${reviews}?`,
      consequence: "The tasks after this review can then start.",
      verdict: "approved",
    },
  ]
}

/** Finishes a task that the user owns. What they have written stays, even if the task is no longer theirs to finish. */
export function ResultForm({ task }: { task: Task }) {
  const { id, owner, state, finishedAt } = task
  const draft = useDraft(`result ${id}`, { result: "" })
  const { result } = draft.value
  const isMine = owner === useOverview().me && task.result === null && !finishedAt
  // The task has this result also if the answer to the call was lost.
  const isSent = result !== "" && result === task.result
  useEffect(() => {
    if (isSent) draft.clear()
  })
  if (isSent || (!isMine && !result)) return null

  const obstacle = finishedAt ? `${id} has ended (${state})` : task.result ? `${id} has a result` : null
  return (
    <div className="form task-form">
      <label>
        {task.reviews ? "Result of your review" : "Result"}
        <textarea rows={2} value={result} onChange={({ target }) => draft.set({ result: target.value })} />
      </label>
      {!isMine && (
        <Notice
          tone="amber"
          title={obstacle ? `${obstacle}, so this can't be sent.` : `This can't be sent: ${describeOwner(task)}`}
        >
          <p>What you wrote stays here until you discard it.</p>
          <div className="row wrap">
            <CopyButton text={result} />
            <DiscardButton what="your result" onDiscard={draft.clear} />
          </div>
        </Notice>
      )}
      {isMine && (
        <div className="dialog-buttons row">
          {endingsOf(task).map(({ label, title, consequence, verdict }) => (
            <ConfirmButton
              key={label}
              variant={verdict === "needs_iteration" ? undefined : "primary"}
              disabled={!result.trim()}
              title={title}
              consequence={<p>{consequence} This can't be taken back.</p>}
              confirmVariant="primary"
              confirmLabel={`Yes, ${verdict === "needs_iteration" ? "send it back" : label.toLowerCase()}`}
              onConfirm={(mutate) => mutate("finishTask", { id, result, verdict }, draft)}
            >
              {label}
            </ConfirmButton>
          ))}
        </div>
      )}
    </div>
  )
}
