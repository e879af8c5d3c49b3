import { oneLine } from "../../../src/core/text.js"
import { useHubMutation } from "../../api/queries.js"
import type { Task } from "../../api/types.js"
import { Button } from "../../components/button.js"
import { ConfirmButton } from "../../components/confirm.js"
import { ErrorAlert } from "../../components/feedback.js"
import { navigate, toPath } from "../../lib/router.js"
import { ReassignButton } from "./reassign.js"

export const editPath = (id: string): string => toPath("tasks", id, "edit")

/** What can be done with any unfinished task. */
export function TaskActions({ task }: { task: Task }) {
  const { id, title, owner, state } = task
  const isAtWork = owner && state === "active"
  return (
    <div className="task-actions row">
      <Button onClick={() => navigate(editPath(id))}>Edit</Button>
      <ReassignButton task={task} />
      <ConfirmButton
        title={`Cancel ${id}?`}
        confirmLabel="Cancel it for good"
        consequence={
          <>
            <p className="task-title">{oneLine(title)}</p>
            <p>
              {isAtWork && `${owner} is told, and its reserved files are released. `}
              The tasks after it no longer wait for it. This can't be taken back.
            </p>
          </>
        }
        onConfirm={(mutate) => mutate("cancelTask", { id })}
      >
        Cancel the task
      </ConfirmButton>
    </div>
  )
}

export function UnblockButton({ task: { id } }: { task: Task }) {
  const { mutate, isPending, error } = useHubMutation()
  return (
    <>
      <div className="row">
        <Button variant="primary" aria-disabled={isPending} onClick={() => mutate("unblockTask", { id })}>
          Unblock
        </Button>
      </div>
      <ErrorAlert error={error} />
    </>
  )
}
