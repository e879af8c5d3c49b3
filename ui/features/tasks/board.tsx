import { keepPreviousData } from "@tanstack/react-query"
import { type RefObject, useRef, useState } from "react"
import { BOARD_COLUMNS, type BoardColumn } from "../../../src/contract/board-columns.js"
import type { Output } from "../../../src/contract/operations.js"
import type { TaskCard } from "../../../src/contract/task-card.js"
import { withCommas } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import type { Reservation } from "../../api/types.js"
import type { Tone } from "../../components/badge.js"
import { Button } from "../../components/button.js"
import { EmptyState, QueryFallback } from "../../components/feedback.js"
import { useSteadyList } from "../../hooks/use-steady-list.js"
import { humanize } from "../../lib/format.js"
import { Link } from "../../lib/router.js"
import { BoardCard } from "./board-card.js"
import { OverlapNotes, type Overlaps } from "./overlaps.js"

const LOOKS: Record<BoardColumn, { tone?: Tone; emptyText: string }> = {
  open: { emptyText: "Nothing is waiting." },
  active: { tone: "blue", emptyText: "Nothing is under way." },
  blocked: { tone: "amber", emptyText: "Nothing is blocked." },
  finished: { tone: "green", emptyText: "Nothing is finished yet." },
}
const STEP = 50
const MAX_SHOWN = 500

/** On a phone the columns stand one above the other, so each begins shorter. */
function firstLimits(): Record<BoardColumn, number> {
  const isPhone = matchMedia("(max-width: 760px)").matches
  return isPhone ? { open: 6, active: 6, blocked: 6, finished: 3 } : { open: 20, active: 20, blocked: 20, finished: 10 }
}

export function useBoard() {
  const [search, setSearch] = useState("")
  const [limits, setLimits] = useState(firstLimits)
  const words = search.trim() || undefined
  const { data, error } = useHubQuery("board", { words, limits }, { placeholderData: keepPreviousData })
  const showMore = (name: BoardColumn) => setLimits({ ...limits, [name]: Math.min(MAX_SHOWN, limits[name] + STEP) })
  return { columns: data, error, search, setSearch, showMore }
}

interface Props {
  board: ReturnType<typeof useBoard>
  reservations: Reservation[]
  overlaps: Overlaps
}

export function Board({ board, ...marks }: Props) {
  const { columns, error, search, setSearch } = board
  const container = useRef<HTMLDivElement>(null)
  if (!columns) return <QueryFallback error={error} />
  if (!search && BOARD_COLUMNS.every((name) => columns[name].count === 0)) {
    return (
      <EmptyState icon="board" title="No tasks yet">
        <Link to="/tasks/new">Add the first</Link>. Its owner is woken once, when it can start.
      </EmptyState>
    )
  }
  return (
    <>
      <input
        type="search"
        className="board-search"
        aria-label="Find a task"
        placeholder="Find by title, id or owner"
        maxLength={300}
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <div className="board" ref={container}>
        {BOARD_COLUMNS.map((name) => (
          <Column key={name} {...{ name, columns, container, board, ...marks }} />
        ))}
      </div>
      <OverlapNotes notes={marks.overlaps.notes} />
    </>
  )
}

interface ColumnProps extends Props {
  name: BoardColumn
  columns: Output<"board">
  container: RefObject<HTMLElement | null>
}

function Column({ name, columns, container, board, reservations, overlaps }: ColumnProps) {
  const { count, cards } = columns[name]
  const { rows } = useSteadyList(container, cards, ({ id }) => id)
  const hidden = count - cards.length
  const whereIs = ({ id }: TaskCard) => BOARD_COLUMNS.find((other) => columns[other].cards.some((one) => one.id === id))
  return (
    <section className="column stack" aria-label={humanize(name)} data-column={name}>
      <h2 className="row" data-tone={LOOKS[name].tone}>
        {humanize(name)} <span className="muted">{withCommas(count)}</span>
      </h2>
      {rows.map(({ key, item, isGone }) => (
        <BoardCard
          key={key}
          task={item}
          movedTo={isGone ? (whereIs(item) ?? "elsewhere") : undefined}
          reserved={reservations.filter(({ task }) => task === key).length}
          overlaps={overlaps.of(key)}
        />
      ))}
      {rows.length === 0 && <p className="muted">{board.search.trim() ? "None found." : LOOKS[name].emptyText}</p>}
      {hidden > 0 && cards.length < MAX_SHOWN && (
        <Button onClick={() => board.showMore(name)}>Show {Math.min(STEP, hidden)} more</Button>
      )}
      {hidden > 0 && cards.length >= MAX_SHOWN && <p className="muted">Search to find the others.</p>}
    </section>
  )
}
