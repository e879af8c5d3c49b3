import type { ReactNode } from "react"
import type { Member } from "../../api/types.js"
import { Choices } from "../../components/segmented-control.js"
import { go, useAddress } from "../../lib/router.js"
import { AgentCard } from "./agent-card.js"

const SMALL_TEAM = 12
const FILTERS = ["all", "waiting", "working", "idle", "resting", "paused", "offline"]

/** The order is that of joining, so that no card moves away under the pointer. */
export function AgentCards({ agents }: { agents: Member[] }): ReactNode {
  const { query } = useAddress()
  const chosen = FILTERS.find((filter) => filter === query.get("state")) ?? "all"
  const matching = (filter: string) =>
    agents.filter(({ state, paused }) => ["all", paused ? "paused" : state].includes(filter))
  return (
    <>
      {(agents.length > SMALL_TEAM || chosen !== "all") && (
        <div className="toolbar">
          <Choices
            label="State"
            words={FILTERS.filter((filter) => filter === chosen || matching(filter).length > 0)}
            chosen={chosen}
            titleOf={(filter) => (filter === "all" ? `All ${agents.length}` : `${matching(filter).length} ${filter}`)}
            onChoose={(filter) => go(`/team?state=${filter}`, { replace: true })}
          />
        </div>
      )}
      <div className="cards">
        {matching(chosen).map((agent) => (
          <AgentCard key={agent.name} agent={agent} />
        ))}
      </div>
    </>
  )
}
