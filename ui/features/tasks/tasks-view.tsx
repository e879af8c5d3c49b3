import "./tasks.css"
import { useState } from "react"
import { useHubQuery } from "../../api/queries.js"
import { QueryFallback } from "../../components/feedback.js"
import { Icon } from "../../components/icon.js"
import { ScrollArea, ViewHeader } from "../../components/layout.js"
import { Link, navigate, useRoute } from "../../lib/router.js"
import { Board, useBoard } from "./board.js"
import { NewTaskDialog } from "./new-task-dialog.js"
import { type Outcome, OutcomeNotice } from "./notice.js"
import { OrderView, orderPath } from "./order-view.js"
import { useOverlaps } from "./overlaps.js"
import { Reservations } from "./reservations.js"
import { TaskSheet } from "./task-sheet.js"

const TABS = { board: "/tasks", order: orderPath(), files: "/tasks/files" }

type Tab = keyof typeof TABS

export function TasksView() {
  const { segments, query } = useRoute()
  const [, section, action] = segments
  // A task opens above the tab that it was picked from, and closing it leads back there.
  const [{ tab, around }, setBeneath] = useState<{ tab: Tab; around?: string }>({ tab: "board" })
  const routed: Tab | null = section === "order" || section === "files" ? section : section ? null : "board"
  const routedAround = query.get("around") ?? undefined
  if (routed && (routed !== tab || routedAround !== around)) setBeneath({ tab: routed, around: routedAround })
  const close = () => navigate(tab === "order" ? orderPath(around) : TABS[tab])

  const board = useBoard()
  const { data, error } = useHubQuery("reservations", {})
  const reservations = data?.reservations ?? []
  const counts = board.columns && [board.columns.active.count, board.columns.finished.count].join()
  const overlaps = useOverlaps(board.search ? "searching" : counts)
  const [added, setAdded] = useState<Outcome>()
  return (
    <>
      <ViewHeader
        title="Tasks"
        tabs={[
          [TABS.board, "Board"],
          [TABS.order, "Order"],
          [TABS.files, "Reserved files"],
        ]}
      >
        <Link to="/tasks/new" className="button primary" data-hotkey="c">
          <Icon name="plus" />
          Add a task
        </Link>
      </ViewHeader>
      {added && (
        <div className="added-task">
          <OutcomeNotice outcome={added} onDismiss={() => setAdded(undefined)} />
        </div>
      )}
      <ScrollArea key={tab} className="padded">
        {tab === "board" && <Board {...{ board, reservations, overlaps }} />}
        {tab === "order" && <OrderView key={around} {...{ around, overlaps }} />}
        {tab === "files" && (data ? <Reservations reservations={reservations} /> : <QueryFallback error={error} />)}
      </ScrollArea>
      {section === "new" && (
        <NewTaskDialog
          onClose={close}
          onAdded={(outcome) => {
            setAdded(outcome)
            close()
          }}
        />
      )}
      {section && !routed && section !== "new" && (
        <TaskSheet
          key={section}
          id={section}
          isEditing={action === "edit"}
          onClose={close}
          {...{ reservations, overlaps }}
        />
      )}
    </>
  )
}
