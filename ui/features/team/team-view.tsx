import "./team.css"
import type { ReactNode } from "react"
import { useAgents } from "../../api/overview.js"
import { useAction } from "../../api/queries.js"
import type { Member } from "../../api/types.js"
import { Empty, Problem } from "../../components/feedback.js"
import { Icon } from "../../components/icon.js"
import { Scroller, ViewHeader } from "../../components/layout.js"
import { go, useAddress } from "../../lib/router.js"
import { AgentCards } from "./agent-grid.js"
import { MemberSheet } from "./member-sheet.js"
import { TeamNeeds } from "./needs-charts.js"
import { NoAgents } from "./no-agents.js"
import { Relationships } from "./relationships.js"
import { Standup } from "./standup.js"

export function Team(): ReactNode {
  const [, section, name] = useAddress().parts
  const agents = useAgents()
  const { run, error } = useAction()
  const areAllPaused = agents.every(({ paused }) => paused)
  return (
    <>
      <ViewHeader
        title="Team"
        tabs={[
          ["/team", "Agents"],
          ["/team/needs", "Needs"],
          ["/team/relationships", "Relationships"],
          ["/team/standup", "Standup"],
        ]}
      >
        {agents.length > 0 && (
          <button type="button" className="button" onClick={() => run(areAllPaused ? "resume" : "pause", {})}>
            <Icon name={areAllPaused ? "play" : "pause"} />
            {areAllPaused ? "Resume all" : "Pause all"}
          </button>
        )}
      </ViewHeader>
      <Scroller key={section === "member" ? undefined : section} className="padded">
        <Problem error={error} />
        <TeamSection section={section} agents={agents} />
      </Scroller>
      {section === "member" && name && <MemberSheet key={name} name={name} onClose={() => go("/team")} />}
    </>
  )
}

function TeamSection({ section, agents }: { section: string | undefined; agents: Member[] }): ReactNode {
  if (agents.length === 0) return <NoAgents />
  if (section === "standup") return <Standup />
  if (section !== "needs" && section !== "relationships") return <AgentCards agents={agents} />
  if (agents.some(({ needs }) => needs)) return section === "needs" ? <TeamNeeds agents={agents} /> : <Relationships />
  return (
    <Empty icon="team" title="Character is off">
      To see needs, moods and relationships, take <code>character: false</code> out of earshot.yaml.
    </Empty>
  )
}
