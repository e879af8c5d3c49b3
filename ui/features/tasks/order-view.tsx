import "./order.css"
import { keepPreviousData } from "@tanstack/react-query"
import { useRef, useState } from "react"
import { counted, withCommas } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import { Button } from "../../components/button.js"
import { EmptyState, QueryFallback } from "../../components/feedback.js"
import { useSteadyList } from "../../hooks/use-steady-list.js"
import { Link } from "../../lib/router.js"
import { OrderGraph } from "./order-graph.js"
import type { Overlaps } from "./overlaps.js"

const STEP = 150
const MAX_SHOWN = 1500

export const orderPath = (around?: string): string =>
  `/tasks/order${around ? `?${new URLSearchParams({ around })}` : ""}`

/** With `around`, only that task, what it waits for, and what waits for it. */
export function OrderView({ around, overlaps }: { around?: string; overlaps: Overlaps }) {
  const [limit, setLimit] = useState(STEP)
  const { data, error } = useHubQuery("taskOrder", { around, limit }, { placeholderData: keepPreviousData })
  const container = useRef<HTMLDivElement>(null)
  // One row can't be held in place without its lines, so the whole picture is: the first is the one on screen.
  const { rows, tidy } = useSteadyList(container, data ? [data.groups] : [], (groups) =>
    JSON.stringify(groups.map((group) => group.map(({ id, waitingFor }) => [id, waitingFor]))),
  )
  const [picture] = rows
  if (!data || !picture) return <QueryFallback error={error} />
  if (picture.item.length === 0) {
    return (
      <EmptyState
        icon="route"
        title={around ? `${around} waits for nothing, and nothing for it` : "No task waits for another"}
      >
        {around ? <Link to={orderPath()}>Show all tasks</Link> : "Add or edit a task, and choose what it comes after"}.
      </EmptyState>
    )
  }
  const latest = new Map(data.groups.flat().map((task) => [task.id, task]))
  const hidden = data.count - latest.size
  return (
    <div className="task-order narrow">
      <div className="order-caption row small muted">
        <p className="grow">
          {around
            ? `What ${around} waits for, and what waits for it. `
            : "Each task waits for those that lead down to it."}
          {around && <Link to={orderPath()}>Show all</Link>}
        </p>
        <Button onClick={tidy} className={picture.isGone ? "" : "unseen"}>
          Update
        </Button>
      </div>
      <div className="order-groups" ref={container}>
        {picture.item.map((group) => (
          <OrderGraph
            key={group[0]?.id}
            tasks={group.map((task) => ({ ...(latest.get(task.id) ?? task), waitingFor: task.waitingFor }))}
            current={around}
            overlaps={overlaps}
          />
        ))}
      </div>
      {hidden > 0 && limit < MAX_SHOWN && (
        <Button className="load-more" onClick={() => setLimit(limit + STEP)}>
          Show {Math.min(STEP, hidden)} more of {withCommas(data.count)}
        </Button>
      )}
      {hidden > 0 && limit >= MAX_SHOWN && (
        <p className="muted">{counted(hidden, "more task")} are left out. Open one to see the order around it.</p>
      )}
    </div>
  )
}
