import { listed, oneLine, percent, withCommas } from "../../../src/core/text.js"
import { useMember } from "../../api/overview.js"
import type { Member } from "../../api/types.js"
import { Dialog } from "../../components/dialog.js"
import { EmptyState } from "../../components/feedback.js"
import { Detail, MarkdownSection, Section } from "../../components/section.js"
import { RelativeTime } from "../../components/time.js"
import { activityPath, Link } from "../../lib/router.js"
import { AgentActivity, AgentControls } from "./agent-card.js"
import { Mood } from "./condition.js"
import { MemberState } from "./member-state.js"
import { AgentNeedsCharts } from "./needs-charts.js"
import { StallNote } from "./stall-note.js"

export function MemberSheet({ name, onClose }: { name: string; onClose(): void }) {
  const member = useMember(name)
  if (!member) {
    return (
      <Dialog title="Member" onClose={onClose}>
        <EmptyState title={`Nobody is called ${oneLine(name, 64)}`}>
          It may have been renamed. Close this to see the team.
        </EmptyState>
      </Dialog>
    )
  }
  const { role, profile, groups, buffer, client, context, headroom, whyNoWake, lastInitiative, lastLine, unread } =
    member
  return (
    <Dialog title={name} variant="sheet" onClose={onClose}>
      <StallNote agent={member} />
      <dl className="details-list">
        <Detail name="State">
          <MemberState member={member} /> <Mood member={member} />
        </Detail>
        <Detail name="Doing">
          <span>
            <AgentActivity agent={member} />
          </span>
        </Detail>
        {role && <Detail name="Role">{oneLine(role)}</Detail>}
        {profile && <Detail name="Profile">{oneLine(profile)}</Detail>}
        {groups.length > 0 && <Detail name="Groups">{listed(groups)}</Detail>}
        {buffer && <Detail name="Buffer">{oneLine(buffer)}</Detail>}
        {client && (
          <Detail name="Client">
            {client}
            {whyNoWake && `, which sees mail only at its next turn: ${whyNoWake}`}
          </Detail>
        )}
        {member.hosted && <HostingDetails hosted={member.hosted} />}
        {context !== null && <Detail name="Context">{percent(context)} used</Detail>}
        {headroom !== null && <Detail name="Rate limit">{percent(headroom)} left</Detail>}
        {lastInitiative && (
          <Detail name="Initiative">
            <span>
              {oneLine(lastInitiative.text)}, <RelativeTime at={lastInitiative.at} />
            </span>
          </Detail>
        )}
        <Detail name="Mail">
          <span>
            {unread} unread · <Link to={activityPath(name)}>Its events</Link>
          </span>
        </Detail>
      </dl>
      {!member.human && member.state !== "retired" && <AgentControls agent={member} />}
      {lastLine && <MarkdownSection title="Last line" text={lastLine.text} />}
      {member.needs && (
        <Section title="Needs">
          <AgentNeedsCharts agent={member} />
        </Section>
      )}
    </Dialog>
  )
}

const DRIVER_LABELS = {
  model: "A model",
  command: "A program",
  acp: "A coding agent, over ACP",
  a2a: "An agent elsewhere, over A2A",
}

function HostingDetails({ hosted: { by, hindrance, tokens } }: { hosted: NonNullable<Member["hosted"]> }) {
  return (
    <>
      <Detail name="Hosted">{`${DRIVER_LABELS[by]}${hindrance ? `, which is ${hindrance.why}` : ""}`}</Detail>
      {tokens && (
        <Detail name="Tokens">
          {`${withCommas(tokens.today)}${tokens.budget ? ` of ${withCommas(tokens.budget)}` : ""} today, ${withCommas(tokens.total)} in all`}
        </Detail>
      )}
    </>
  )
}
