import "./member-sheet.css"
import type { MemberCard } from "../../../src/contract/page-team.js"
import { oneLine } from "../../../src/core/text.js"
import { useHubQuery } from "../../api/queries.js"
import { IconLink } from "../../components/button.js"
import { Dialog } from "../../components/dialog.js"
import { EmptyState } from "../../components/feedback.js"
import { MarkdownSection, Section } from "../../components/section.js"
import { directPath } from "../../lib/router.js"
import { AgentControls } from "./agent-controls.js"
import { AgentWords } from "./agent-words.js"
import { Mood } from "./condition.js"
import { FactLine, RestNote } from "./facts.js"
import { LivePeek } from "./live-peek.js"
import { MemberDetails } from "./member-details.js"
import { MemberState } from "./member-state.js"
import { AgentNeedsCharts } from "./needs-charts.js"
import { Remedies } from "./remedies.js"
import { ReplyField } from "./reply-field.js"
import { StallNote } from "./stall-note.js"

export function UnknownMember({ name, onClose }: { name: string; onClose(): void }) {
  return (
    <Dialog title="Member" onClose={onClose}>
      <EmptyState title={`Nobody is called ${oneLine(name, 64)}`}>Close this to see the team.</EmptyState>
    </Dialog>
  )
}

interface Props {
  member: MemberCard
  /** It was opened in order to write to the agent. */
  isReplying: boolean
  onClose(): void
}

export function MemberSheet({ member, isReplying, onClose }: Props) {
  const { name, human, state, stall, rest, activity, lastLine, needs } = member
  const isAgent = !human && state !== "retired"
  return (
    <Dialog title={name} variant="sheet" onClose={onClose}>
      <div className="member-sheet">
        <div className="member-summary">
          <MemberState member={member} />
          <FactLine agent={member} />
        </div>
        {isAgent && (
          <AgentControls agent={member}>
            <IconLink icon="talk" label={`Open the conversation with ${name}`} to={directPath(name)} />
          </AgentControls>
        )}
        {stall && <StallPanel name={name} />}
        {rest && <RestNote agent={member} />}
        {activity && !rest && !stall && <AgentWords title="What it reports" text={activity} />}
        {!human && <LivePeek name={name} />}
        <Section title="About">
          <MemberDetails member={member} />
        </Section>
        {lastLine && <MarkdownSection title="Last line" text={lastLine.text} isEscaped />}
        {needs && (
          <Section title="Mood and needs">
            <Mood member={member} />
            <AgentNeedsCharts agent={member} />
          </Section>
        )}
        {isAgent && <ReplyField name={name} hasFocus={isReplying} />}
      </div>
    </Dialog>
  )
}

function StallPanel({ name }: { name: string }) {
  const agent = useHubQuery("stalledAgent", { name }, { gcTime: 0 }).data?.agent
  if (!agent) return null
  const { stall, quote } = agent
  return (
    <div className="stall-panel stall-details" data-tone={stall.cause === "dialog" ? "amber" : "red"}>
      <StallNote agent={agent} />
      {quote && stall.cause !== "stopped" && <AgentWords {...quote} />}
      <Remedies agent={agent} hasReplyField />
    </div>
  )
}
