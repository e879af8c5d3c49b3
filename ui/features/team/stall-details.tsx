import "./stalls.css"
import { type ReactNode, useRef, useState } from "react"
import type { StalledAgent } from "../../../src/contract/page-team.js"
import { STALL_LABELS } from "../../../src/contract/wording/stall.js"
import { counted, oneLine } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import type { PendingItem } from "../../api/types.js"
import { MemberLabel } from "../../components/avatar.js"
import { Button } from "../../components/button.js"
import { Icon } from "../../components/icon.js"
import { useSteadyList } from "../../hooks/use-steady-list.js"
import { Link, memberPath } from "../../lib/router.js"
import { AgentWords, lastLinesOf } from "./agent-words.js"
import { Remedies, SharedRemedies } from "./remedies.js"
import { StallNote } from "./stall-note.js"
import { TaskRows } from "./task-rows.js"

const FIRST_ROWS = 4

/** The body of a stall's card on the needs-you list. */
export function StallDetails({ item }: { item: PendingItem }) {
  const { stalled = [], unattended, summary } = item
  // An outage that is down to one agent keeps its form, so that a row that is open stays where it is.
  const [wasOutage] = useState(stalled.length > 1)
  const [first] = stalled
  if (wasOutage || stalled.length > 1) return <Outage summary={summary} agents={stalled} />
  if (first) return <AgentStall key={first.name} agent={first} />
  return (
    <div className="stall-details">
      <p>{oneLine(summary)}</p>
      <TaskRows tasks={unattended?.tasks ?? []} count={unattended?.count} />
      <p className="muted small">
        Work goes on once an agent runs. On the hub's machine, <code>earshot up</code> starts the team.
      </p>
    </div>
  )
}

function Outage({ summary, agents }: { summary: string; agents: StalledAgent[] }) {
  const [showsAll, setShowsAll] = useState(false)
  const container = useRef<HTMLDivElement>(null)
  const { rows } = useSteadyList(container, agents, ({ name }) => name)
  const shown = showsAll || rows.length <= FIRST_ROWS + 1 ? rows : rows.slice(0, FIRST_ROWS)
  return (
    <div ref={container} className="stall-details">
      <p>{oneLine(summary, 400)}</p>
      <SharedRemedies agents={agents} />
      <div className="stalled-rows divided">
        {shown.map(({ key, item, isGone }) => (
          <StalledRow key={key} agent={item} isGone={isGone} />
        ))}
      </div>
      {shown.length < rows.length && <Button onClick={() => setShowsAll(true)}>Show all {agents.length}</Button>}
    </div>
  )
}

function StalledRow({ agent, isGone }: { agent: StalledAgent; isGone: boolean }) {
  const [isOpen, setOpen] = useState(false)
  const { name, stall, taskCount } = agent
  return (
    <details data-gone={isGone || undefined} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="row">
        <span className="name grow">
          <MemberLabel name={name} />
        </span>{" "}
        <span className="meta">
          {STALL_LABELS[stall.cause]}
          {taskCount > 0 && ` · ${counted(taskCount, "task")}`}
        </span>
        <Icon name="back" />
      </summary>
      {isOpen && (
        <AgentStall agent={agent}>
          <Link to={memberPath(name)} className="small">
            Look at {name}
          </Link>
        </AgentStall>
      )}
    </details>
  )
}

function AgentStall({ agent, children }: { agent: StalledAgent; children?: ReactNode }) {
  const { name, stall, quote, tasks, taskCount } = agent
  const hasLastWords = stall.cause === "stopped" && quote !== null
  return (
    <div className="stall-details">
      <StallNote agent={agent} />
      {quote && <AgentWords title={quote.title} text={hasLastWords ? lastLinesOf(quote.text) : quote.text} />}
      {!hasLastWords && <LastWords key={stall.since} name={name} />}
      <Remedies agent={agent} />
      <TaskRows tasks={tasks} count={taskCount} />
      {children}
    </div>
  )
}

/** A stalled agent says nothing new, so its transcript is read only once. */
function LastWords({ name }: { name: string }) {
  const text = useHubQuery("peek", { name }, { gcTime: 0, meta: { isLive: false } }).data?.lastText
  return text && <AgentWords title="Its last words" text={lastLinesOf(text)} />
}
