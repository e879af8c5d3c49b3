import { useState } from "react"
import { useOverview } from "../../api/overview.js"
import { useHubMutation } from "../../api/queries.js"
import type { Task } from "../../api/types.js"
import { Button } from "../../components/button.js"
import { ErrorAlert } from "../../components/feedback.js"
import { useDraft } from "../../hooks/use-draft.js"

/** Buttons to unblock or cancel any task, to finish one that the user owns, and to accept one unchecked. */
export function TaskActions({ task: { id, state, owner, reviews, check, result: given } }: { task: Task }) {
  const { mutate, error } = useHubMutation()
  const draft = useDraft(`result ${id}`, { result: "" })
  const { result } = draft.value
  const [isConfirming, setIsConfirming] = useState(false)
  const isMine = owner === useOverview().me && given === null
  const finishButton = (title: string, verdict?: "approved" | "needs_iteration") => (
    <Button disabled={!result.trim()} onClick={() => mutate("finishTask", { id, result, verdict })}>
      {title}
    </Button>
  )
  return (
    <div className="form">
      {isMine && (
        <label>
          Result
          <textarea rows={2} value={result} onChange={({ target }) => draft.set({ result: target.value })} />
        </label>
      )}
      <div className="row wrap">
        {state === "blocked" && (
          <Button variant="primary" onClick={() => mutate("unblockTask", { id })}>
            Unblock
          </Button>
        )}
        {check && given !== null && <Button onClick={() => mutate("finishTask", { id })}>Accept it unchecked</Button>}
        {isMine && (reviews ? finishButton("Approve", "approved") : finishButton("Finish"))}
        {isMine && reviews && finishButton("Needs iteration", "needs_iteration")}
        <Button
          variant={isConfirming ? "danger" : undefined}
          onClick={() => (isConfirming ? mutate("cancelTask", { id }) : setIsConfirming(true))}
          onBlur={() => setIsConfirming(false)}
        >
          {isConfirming ? "Cancel it for good" : "Cancel the task"}
        </Button>
      </div>
      <ErrorAlert error={error} />
    </div>
  )
}
