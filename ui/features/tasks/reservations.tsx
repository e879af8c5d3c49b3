import type { ReactNode } from "react"
import { oneLine } from "../../../src/core/text.js"
import { useAction } from "../../api/queries.js"
import type { Reservation } from "../../api/types.js"
import { Person } from "../../components/avatar.js"
import { Empty, Problem } from "../../components/feedback.js"
import { Relative } from "../../components/time.js"
import { Link, taskPath } from "../../lib/router.js"

export function Reservations({ reservations }: { reservations: Reservation[] }): ReactNode {
  const { run, error } = useAction()
  if (reservations.length === 0) {
    return (
      <Empty icon="lock" title="No files are reserved">
        An agent keeps others away from the files that it is changing with <code>earshot reserve PATH</code>.
      </Empty>
    )
  }
  const hasSeveralWorktrees = new Set(reservations.map(({ worktree }) => worktree)).size > 1
  return (
    <div className="narrow">
      <Problem error={error} />
      <ul className="rows card">
        {reservations.map(({ pattern, holder, worktree, task, expiresAt }) => (
          <li key={`${holder} ${worktree} ${pattern}`} className="reservation">
            <span>
              <code>{oneLine(pattern)}</code>
              {hasSeveralWorktrees && <small> in {oneLine(worktree)}</small>}
            </span>
            <Person name={holder} />
            <span className="muted small">
              Ends <Relative at={expiresAt} />
              {task && (
                <>
                  , or with <Link to={taskPath(task)}>{task}</Link>
                </>
              )}
            </span>
            <button
              type="button"
              className="button"
              onClick={() => run("releaseFiles", { patterns: [pattern], worktree })}
            >
              Release
            </button>
          </li>
        ))}
      </ul>
    </div>
  )
}
