import "./team.css"
import { useAgents } from "../../api/overview.js"
import { useHubMutation } from "../../api/queries.js"
import type { Member } from "../../api/types.js"
import { Button } from "../../components/button.js"
import { EmptyState, ErrorAlert } from "../../components/feedback.js"
import { Icon } from "../../components/icon.js"
import { ScrollArea, ViewHeader } from "../../components/layout.js"
import { navigate, useRoute } from "../../lib/router.js"
import { AgentGrid } from "./agent-grid.js"
import { MemberSheet } from "./member-sheet.js"
import { TeamNeedsCharts } from "./needs-charts.js"
import { NoAgents } from "./no-agents.js"
import { Relationships } from "./relationships.js"
import { Standup } from "./standup.js"

export function TeamView() {
  const [, section, name] = useRoute().segments
  const agents = useAgents()
  const { mutate, error } = useHubMutation()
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
          <Button onClick={() => mutate(areAllPaused ? "resume" : "pause", {})}>
            <Icon name={areAllPaused ? "play" : "pause"} />
            {areAllPaused ? "Resume all" : "Pause all"}
          </Button>
        )}
      </ViewHeader>
      <ScrollArea key={section === "member" ? undefined : section} className="padded">
        <ErrorAlert error={error} />
        <TeamSection section={section} agents={agents} />
      </ScrollArea>
      {section === "member" && name && <MemberSheet key={name} name={name} onClose={() => navigate("/team")} />}
    </>
  )
}

function TeamSection({ section, agents }: { section: string | undefined; agents: Member[] }) {
  if (agents.length === 0) return <NoAgents />
  if (section === "standup") return <Standup />
  if (section !== "needs" && section !== "relationships") return <AgentGrid agents={agents} />
  if (agents.some(({ needs }) => needs))
    return section === "needs" ? <TeamNeedsCharts agents={agents} /> : <Relationships />
  return (
    <EmptyState icon="team" title="Character is off">
      To see needs, moods and relationships, take <code>character: false</code> out of earshot.yaml.
    </EmptyState>
  )
}
