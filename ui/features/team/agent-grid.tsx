import type { Member } from "../../api/types.js"
import { SegmentedControl } from "../../components/segmented-control.js"
import { navigate, useRoute } from "../../lib/router.js"
import { AgentCard } from "./agent-card.js"
import { shownState } from "./member-state.js"

const MAX_UNFILTERED = 12
const FILTERS = ["all", "stalled", "waiting", "working", "idle", "resting", "paused", "offline"]

/** Agents stay in the order of joining, so that no card moves from under the pointer. */
export function AgentGrid({ agents }: { agents: Member[] }) {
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
      <div className="card-grid">
        {matching(selected).map((agent) => (
          <AgentCard key={agent.name} agent={agent} />
        ))}
      </div>
    </>
  )
}
