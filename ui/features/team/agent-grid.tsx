import { useRef } from "react"
import type { MemberCard } from "../../../src/contract/page-team.js"
import { SegmentedControl } from "../../components/segmented-control.js"
import { useSteadyList } from "../../hooks/use-steady-list.js"
import { navigate, useRoute } from "../../lib/router.js"
import { AgentCard } from "./agent-card.js"
import { shownState } from "./member-state.js"

const MAX_UNFILTERED = 12
const FILTERS = ["all", "stalled", "waiting", "working", "idle", "resting", "paused", "offline"]

/** Agents stay in the order of joining, so that no card moves from under the pointer. */
export function AgentGrid({ agents }: { agents: MemberCard[] }) {
  const { query } = useRoute()
  const selected = FILTERS.find((filter) => filter === query.get("state")) ?? "all"
  const matching = (filter: string) => agents.filter((agent) => ["all", shownState(agent)].includes(filter))
  return (
    <>
      {(agents.length > MAX_UNFILTERED || selected !== "all") && (
        <div className="toolbar row">
          <SegmentedControl
            label="State"
            options={FILTERS.filter((filter) => filter === selected || matching(filter).length > 0)}
            value={selected}
            format={(filter) => (filter === "all" ? `All ${agents.length}` : `${matching(filter).length} ${filter}`)}
            onChange={(filter) => navigate(`/team?state=${filter}`, { replace: true })}
          />
        </div>
      )}
      <Cards key={selected} agents={matching(selected)} all={agents} />
    </>
  )
}

/** A card that no longer matches the filter stays, and stays current, while the user is at it. */
function Cards({ agents, all }: { agents: MemberCard[]; all: MemberCard[] }) {
  const grid = useRef<HTMLDivElement>(null)
  const { rows } = useSteadyList(grid, agents, ({ name }) => name)
  return (
    <div ref={grid} className="card-grid">
      {rows.map(({ key, item, isGone }) => {
        const current = isGone ? all.find(({ name }) => name === key) : item
        return <AgentCard key={key} agent={current ?? item} isGone={!current} />
      })}
    </div>
  )
}
