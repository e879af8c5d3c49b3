import "./tasks.css"
import type { ReactNode } from "react"
import { useHub } from "../../api/queries.js"
import { Empty, Missing } from "../../components/feedback.js"
import { Icon } from "../../components/icon.js"
import { Scroller, ViewHeader } from "../../components/layout.js"
import { go, Link, useAddress } from "../../lib/router.js"
import { Board } from "./board.js"
import { NewTask } from "./new-task-dialog.js"
import { Reservations } from "./reservations.js"
import { TaskSheet } from "./task-sheet.js"

export function Tasks(): ReactNode {
  const [, section] = useAddress().parts
  const { data, error } = useHub("tasks", {})
  const { reservations = [] } = useHub("reservations", {}).data ?? {}
  const close = () => go("/tasks")
  return (
    <>
      <ViewHeader
        title="Tasks"
        tabs={[
          ["/tasks", "Board"],
          ["/tasks/files", "Reserved files"],
        ]}
      >
        <Link to="/tasks/new" className="button primary" data-key="c">
          <Icon name="plus" />
          Add a task
        </Link>
      </ViewHeader>
      <Scroller className="padded">
        {!data && <Missing error={error} />}
        {data && section === "files" && <Reservations reservations={reservations} />}
        {data && section !== "files" && data.tasks.length > 0 && (
          <Board tasks={data.tasks} reservations={reservations} />
        )}
        {section !== "files" && data?.tasks.length === 0 && (
          <Empty icon="board" title="No tasks yet">
            <Link to="/tasks/new">Add the first</Link>. Its owner is woken once, when it can start.
          </Empty>
        )}
      </Scroller>
      {section === "new" && <NewTask tasks={data?.tasks ?? []} onClose={close} />}
      {section && section !== "new" && section !== "files" && (
        <TaskSheet key={section} id={section} tasks={data?.tasks ?? []} reservations={reservations} onClose={close} />
      )}
    </>
  )
}
