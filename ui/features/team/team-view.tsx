import "./team.css"
import type { MemberCard } from "../../../src/contract/page-team.js"
import { SECOND } from "../../../src/core/duration.js"
import { useAgents, useMember, useOverview } from "../../api/overview.js"
import { useHubMutation, useHubQuery } from "../../api/queries.js"
import { Button } from "../../components/button.js"
import { EmptyState, ErrorAlert, QueryFallback } from "../../components/feedback.js"
import { Icon } from "../../components/icon.js"
import { ScrollArea, ViewHeader } from "../../components/layout.js"
import { navigate, useRoute } from "../../lib/router.js"
import { AgentGrid } from "./agent-grid.js"
import { MemberSheet, UnknownMember } from "./member-sheet.js"
import { TeamNeedsCharts } from "./needs-charts.js"
import { NoAgents } from "./no-agents.js"
import { Relationships } from "./relationships.js"
import { Standup } from "./standup.js"

// Going idle and an agent's reports about itself log no event.
const POLL_INTERVAL = 3 * SECOND

export function TeamView() {
  const [, section, name] = useRoute().segments
  const agents = useAgents()
  const query = useHubQuery("memberCards", {}, { refetchInterval: POLL_INTERVAL })
  const cards = query.data?.cards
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
        {cards ? <TeamSection section={section} cards={cards} /> : <QueryFallback error={query.error} />}
      </ScrollArea>
      {section === "member" && name && cards && <AddressedMember key={name} name={name} cards={cards} />}
    </>
  )
}

function AddressedMember({ name, cards }: { name: string; cards: MemberCard[] }) {
  const brief = useMember(name)
  const { members } = useOverview()
  // A reply begins on a stall's card, and so ends there.
  const isReplying = useRoute().query.has("reply")
  const close = () => navigate(isReplying ? "/" : "/team")
  if (!brief) return <UnknownMember name={name} onClose={close} />
  // Both lists are in the order of joining, and just after a rename they may differ in the name.
  const card = cards[members.indexOf(brief)]
  return card && <MemberSheet member={card} isReplying={isReplying} onClose={close} />
}

function TeamSection({ section, cards }: { section: string | undefined; cards: MemberCard[] }) {
  const agents = cards.filter(({ human, state }) => !human && state !== "retired")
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
