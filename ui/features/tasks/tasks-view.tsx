import "./tasks.css"
import { useHubQuery } from "../../api/queries.js"
import { EmptyState, QueryFallback } from "../../components/feedback.js"
import { Icon } from "../../components/icon.js"
import { ScrollArea, ViewHeader } from "../../components/layout.js"
import { Link, navigate, useRoute } from "../../lib/router.js"
import { Board } from "./board.js"
import { NewTaskDialog } from "./new-task-dialog.js"
import { Reservations } from "./reservations.js"
import { TaskSheet } from "./task-sheet.js"

export function TasksView() {
  const [, section] = useRoute().segments
  const { data, error } = useHubQuery("tasks", {})
  const { reservations = [] } = useHubQuery("reservations", {}).data ?? {}
  const close = () => navigate("/tasks")
  return (
    <>
      <ViewHeader
        title="Tasks"
        tabs={[
          ["/tasks", "Board"],
          ["/tasks/files", "Reserved files"],
        ]}
      >
        <Link to="/tasks/new" className="button primary" data-hotkey="c">
          <Icon name="plus" />
          Add a task
        </Link>
      </ViewHeader>
      <ScrollArea className="padded">
        {!data && <QueryFallback error={error} />}
        {data && section === "files" && <Reservations reservations={reservations} />}
        {data && section !== "files" && data.tasks.length > 0 && (
          <Board tasks={data.tasks} reservations={reservations} />
        )}
        {section !== "files" && data?.tasks.length === 0 && (
          <EmptyState icon="board" title="No tasks yet">
            <Link to="/tasks/new">Add the first</Link>. Its owner is woken once, when it can start.
          </EmptyState>
        )}
      </ScrollArea>
      {section === "new" && <NewTaskDialog tasks={data?.tasks ?? []} onClose={close} />}
      {section && section !== "new" && section !== "files" && (
        <TaskSheet key={section} id={section} tasks={data?.tasks ?? []} reservations={reservations} onClose={close} />
      )}
    </>
  )
}
