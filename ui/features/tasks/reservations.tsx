import { useRef } from "react"
import { printable } from "../../../src/core/text.js"
import type { Reservation } from "../../api/types.js"
import { MemberLabel } from "../../components/avatar.js"
import { ConfirmButton } from "../../components/confirm.js"
import { EmptyState } from "../../components/feedback.js"
import { RelativeTime } from "../../components/time.js"
import { useSteadyList } from "../../hooks/use-steady-list.js"
import { Link, taskPath } from "../../lib/router.js"
import { FilePath } from "../diff/file-path.js"

export function Reservations({ reservations }: { reservations: Reservation[] }) {
  const container = useRef<HTMLUListElement>(null)
  const { rows } = useSteadyList(container, reservations, (one) => `${one.holder} ${one.worktree} ${one.pattern}`)
  if (rows.length === 0) {
    return (
      <EmptyState icon="lock" title="No files are reserved">
        An agent keeps others away from the files that it is changing with <code>earshot reserve PATH</code>.
      </EmptyState>
    )
  }
  const hasSeveralWorktrees = new Set(rows.map(({ item }) => item.worktree)).size > 1
  return (
    <div className="narrow">
      <ul className="divided card" ref={container}>
        {rows.map(({ key, item, item: { pattern, holder, worktree, task, expiresAt }, isGone }) => (
          <li key={key} className="reservation" data-gone={isGone ? "" : undefined}>
            <span>
              <FilePath path={pattern} />
              {hasSeveralWorktrees && <small> in {printable(worktree)}</small>}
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
            {isGone ? <span className="reservation-end muted small">Ended</span> : <ReleaseButton {...item} />}
          </li>
        ))}
      </ul>
    </div>
  )
}

function ReleaseButton({ pattern, holder, worktree }: Reservation) {
  return (
    <ConfirmButton
      title={`Release ${holder}'s files?`}
      confirmLabel="Release them"
      consequence={
        <p>
          Others may then edit <FilePath path={pattern} />, even if {holder} is still changing it. Reservations within
          it end too.
        </p>
      }
      onConfirm={(mutate) => mutate("releaseFiles", { patterns: [pattern], worktree })}
    >
      Release
    </ConfirmButton>
  )
}
