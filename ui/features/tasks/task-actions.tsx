import { type ReactNode, useState } from "react"
import { useOverview } from "../../api/overview.js"
import { useAction } from "../../api/queries.js"
import type { Task } from "../../api/types.js"
import { Problem } from "../../components/feedback.js"
import { useDraft } from "../../lib/storage.js"

/** Unblocks or cancels any task, and finishes one of the person's own. */
export function Ending({ task: { id, state, owner, reviews } }: { task: Task }): ReactNode {
  const { run, error } = useAction()
  const [result, setResult] = useDraft(`result ${id}`)
  const [isAsking, setIsAsking] = useState(false)
  const isMine = owner === useOverview().me
  const finish = (title: string, verdict?: "approved" | "needs_iteration") => (
    <button
      type="button"
      className="button"
      disabled={!result.trim()}
      onClick={() => run("finishTask", { id, result, verdict })}
    >
      {title}
    </button>
  )
  return (
    <div className="form">
      {isMine && (
        <label>
          Result
          <textarea rows={2} value={result} onChange={({ target }) => setResult(target.value)} />
        </label>
      )}
      <div className="row wrap">
        {state === "blocked" && (
          <button type="button" className="button primary" onClick={() => run("unblockTask", { id })}>
            Unblock
          </button>
        )}
        {isMine && (reviews ? finish("Approve", "approved") : finish("Finish"))}
        {isMine && reviews && finish("Needs iteration", "needs_iteration")}
        <button
          type="button"
          className={isAsking ? "button danger" : "button"}
          onClick={() => (isAsking ? run("cancelTask", { id }) : setIsAsking(true))}
          onBlur={() => setIsAsking(false)}
        >
          {isAsking ? "Cancel it for good" : "Cancel the task"}
        </button>
      </div>
      <Problem error={error} />
    </div>
  )
}
