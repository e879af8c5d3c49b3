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
const LANE_WIDTH = { least: 14, most: 24 }
const MARGIN = 18
const DOT_Y = 20
const JOIN_Y = 42
const BEND = 7
/** The lines may take this share of the width. */
const SHARE_OF_LINES = 0.36

const MIN_LANES = 7
const WORST_FIRST: Tone[] = ["red", "amber", "blue"]

/** The lines only repeat what each row says in words. */
export function OrderGraph({ tasks, current, overlaps }: { tasks: TaskCard[]; current?: string; overlaps: Overlaps }) {
  const [element, width] = useElementWidth()
  const room = width * SHARE_OF_LINES - MARGIN
  const { rows, isWhole } = layOut(tasks, Math.max(MIN_LANES, Math.floor(room / LANE_WIDTH.least)))
  const tones = new Map(tasks.map((task) => [task.id, toneOf(task)]))
  const toneOfLine = ({ sources }: Line) => WORST_FIRST.find((tone) => sources.some((id) => tones.get(id) === tone))
  const lastLane = Math.max(...rows.map(({ lane }) => lane))
  const laneWidth = Math.max(LANE_WIDTH.least, Math.min(LANE_WIDTH.most, Math.floor(room / (lastLane + 3))))
  const xOf = (lane: number) => MARGIN + lane * laneWidth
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
              {rows[index] && <Lines row={rows[index]} {...{ task, xOf, toneOfLine }} />}
              <span className="order-title row">
                <span className="meta">{task.id}</span>
                <span className="task-title line-clamp grow">{oneLine(task.title)}</span>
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
  xOf(lane: number): number
  toneOfLine(line: Line): Tone | undefined
}

/** From the top of the row, and round a corner to the dot. */
function arrival(from: number, dot: number): string {
  return `M${from} 0V${DOT_Y - BEND}q0 ${BEND} ${Math.sign(dot - from) * BEND} ${BEND}H${dot}`
}

/** From the dot, and round two corners into another lane. */
function departure(dot: number, to: number): string {
  const side = Math.sign(to - dot) * BEND
  return `M${dot} ${DOT_Y}V${JOIN_Y - 2 * BEND}q0 ${BEND} ${side} ${BEND}H${to - side}q${side} 0 ${side} ${BEND}`
}

function Lines({ row: { lane, passing, incoming, outgoing }, task, xOf, toneOfLine }: LinesProps) {
  const down = (line: Line, from: number) => (
    <line key={line.lane} x1={xOf(line.lane)} x2={xOf(line.lane)} y1={from} y2="100%" data-tone={toneOfLine(line)} />
  )
  const isWaiting = task.state === "open" && task.waitingFor.length > 0
  return (
    <svg className="order-lines" aria-hidden="true">
      {passing.map((line) => down(line, 0))}
      {incoming.map((line) => (
        <path key={line.lane} d={arrival(xOf(line.lane), xOf(lane))} data-tone={toneOfLine(line)} />
      ))}
      {outgoing && down(outgoing, outgoing.lane === lane ? DOT_Y : JOIN_Y)}
      <g data-tone={toneOf(task)}>
        {outgoing && outgoing.lane !== lane && <path d={departure(xOf(lane), xOf(outgoing.lane))} />}
        <circle cx={xOf(lane)} cy={DOT_Y} r={4.5} className={isWaiting ? "hollow" : undefined} />
      </g>
    </svg>
  )
}
