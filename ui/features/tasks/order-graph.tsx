import type { CSSProperties } from "react"
import type { TaskCard } from "../../../src/contract/task-card.js"
import { listed, oneLine } from "../../../src/core/text.js"
import type { Tone } from "../../components/badge.js"
import { useElementWidth } from "../../hooks/use-element-width.js"
import { Link, taskPath } from "../../lib/router.js"
import { type Line, layOut, type RowLayout } from "./lanes.js"
import { OverlapBadges, type Overlaps } from "./overlaps.js"
import { TaskStateBadge, toneOf } from "./task-state.js"

// In pixels.
const LANE_WIDTH = 14
const MARGIN = 18
const DOT_Y = 20
const BEND = 10
/** The lines may take this share of the width. */
const SHARE_OF_LINES = 0.36

const WORST_FIRST: Tone[] = ["red", "amber", "blue"]

const xOf = (lane: number) => MARGIN + lane * LANE_WIDTH

/** The lines only repeat what each row says in words. */
export function OrderGraph({ tasks, current, overlaps }: { tasks: TaskCard[]; current?: string; overlaps: Overlaps }) {
  const [element, width] = useElementWidth()
  const { rows, isWhole } = layOut(tasks, Math.max(7, Math.floor((width * SHARE_OF_LINES) / LANE_WIDTH)))
  const tones = new Map(tasks.map((task) => [task.id, toneOf(task)]))
  const toneOfLine = ({ sources }: Line) => WORST_FIRST.find((tone) => sources.some((id) => tones.get(id) === tone))
  const lastLane = Math.max(...rows.map(({ lane }) => lane))
  return (
    <div className="order-group card" ref={element} style={{ "--lines": `${xOf(lastLane) + 16}px` } as CSSProperties}>
      <ol>
        {tasks.map((task, index) => (
          <li key={task.id}>
            <Link
              to={taskPath(task.id)}
              className="order-row list-row"
              data-list-item
              aria-current={task.id === current || undefined}
            >
              {rows[index] && <Lines row={rows[index]} task={task} toneOfLine={toneOfLine} />}
              <span className="row">
                <span className="meta">{task.id}</span>
                <span className="task-title truncate grow">{oneLine(task.title)}</span>
              </span>
              <span className="row wrap meta">
                {task.state !== "open" && <TaskStateBadge task={task} />}
                <span>{describeWait(task)}</span>
                <OverlapBadges overlaps={overlaps.of(task.id)} />
              </span>
            </Link>
          </li>
        ))}
      </ol>
      {!isWhole && <p className="meta">Some lines have no room here. Each task names what it waits for.</p>}
    </div>
  )
}

function describeWait({ state, owner, waitingFor }: TaskCard): string {
  const wait = waitingFor.length > 0 ? `Waits for ${listed(waitingFor, "and", 4)}` : state === "open" && "Can start"
  return [wait, owner ?? "no owner"].filter(Boolean).join(" · ")
}

interface LinesProps {
  row: RowLayout
  task: TaskCard
  toneOfLine(line: Line): Tone | undefined
}

function Lines({ row: { lane, passing, incoming, outgoing }, task, toneOfLine }: LinesProps) {
  const x = xOf(lane)
  const bendTo = (other: number) => Math.sign(lane - other) * BEND
  const arrival = (from: number) => `M${xOf(from)} 0V${DOT_Y - BEND}q0 ${BEND} ${bendTo(from)} ${BEND}H${x}`
  const departure = (to: number) =>
    `M${x} ${DOT_Y}v4q0 ${BEND} ${-bendTo(to) * 0.7} ${BEND}H${xOf(to) + bendTo(to) * 0.7}q${-bendTo(to) * 0.7} 0 ${-bendTo(to) * 0.7} ${BEND}`
  const isWaiting = task.state === "open" && task.waitingFor.length > 0
  return (
    <svg className="order-lines" aria-hidden="true">
      {passing.map((line) => (
        <line key={line.lane} x1={xOf(line.lane)} x2={xOf(line.lane)} y2="100%" data-tone={toneOfLine(line)} />
      ))}
      {incoming.map((line) => (
        <path key={line.lane} d={arrival(line.lane)} data-tone={toneOfLine(line)} />
      ))}
      <g data-tone={toneOf(task)}>
        {outgoing === lane && <line x1={x} x2={x} y1={DOT_Y} y2="100%" />}
        {outgoing !== null && outgoing !== lane && <path d={departure(outgoing)} />}
        <circle cx={x} cy={DOT_Y} r={4.5} className={isWaiting ? "hollow" : undefined} />
      </g>
    </svg>
  )
}
