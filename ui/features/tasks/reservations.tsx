import { oneLine } from "../../../src/core/text.js"
import { useHubMutation } from "../../api/queries.js"
import type { Reservation } from "../../api/types.js"
import { MemberLabel } from "../../components/avatar.js"
import { Button } from "../../components/button.js"
import { EmptyState, ErrorAlert } from "../../components/feedback.js"
import { RelativeTime } from "../../components/time.js"
import { Link, taskPath } from "../../lib/router.js"

export function Reservations({ reservations }: { reservations: Reservation[] }) {
  const { mutate, error } = useHubMutation()
  if (reservations.length === 0) {
    return (
      <EmptyState icon="lock" title="No files are reserved">
        An agent keeps others away from the files that it is changing with <code>earshot reserve PATH</code>.
      </EmptyState>
    )
  }
  const hasSeveralWorktrees = new Set(reservations.map(({ worktree }) => worktree)).size > 1
  return (
    <div className="narrow">
      <ErrorAlert error={error} />
      <ul className="divided card">
        {reservations.map(({ pattern, holder, worktree, task, expiresAt }) => (
          <li key={`${holder} ${worktree} ${pattern}`} className="reservation">
            <span>
              <code>{oneLine(pattern)}</code>
              {hasSeveralWorktrees && <small> in {oneLine(worktree)}</small>}
            </span>
            <MemberLabel name={holder} />
            <span className="muted small">
              Ends <RelativeTime at={expiresAt} />
              {task && (
                <>
                  , or with <Link to={taskPath(task)}>{task}</Link>
                </>
              )}
            </span>
            <Button onClick={() => mutate("releaseFiles", { patterns: [pattern], worktree })}>Release</Button>
          </li>
        ))}
      </ul>
    </div>
  )
}
